package handles

// #include "uv.h"
import "C"

import (
	"net/netip"

	"github.com/go-libuv/libuv/internal/native"
)

// Membership is a uv_membership.
type Membership int

// The changes of membership.
const (
	JoinGroup  Membership = C.UV_JOIN_GROUP
	LeaveGroup Membership = C.UV_LEAVE_GROUP
)

// doWithIPs is do for a C call that takes addresses as text, or NULL for a zero one.
func (u *UDP) doWithIPs(op string, call func(text func(netip.Addr) *C.char) C.int) error {
	var texts native.Strings
	defer texts.Free()
	return u.do(op, func() C.int {
		return call(func(ip netip.Addr) *C.char {
			if !ip.IsValid() {
				return nil
			}
			return (*C.char)(texts.Add(ip.String()))
		})
	})
}

// SetMembership wraps uv_udp_set_membership. via is an interface's address, or
// zero to let the system choose; for IPv6, only its zone counts.
func (u *UDP) SetMembership(group, via netip.Addr, change Membership) error {
	return u.doWithIPs("uv_udp_set_membership", func(text func(netip.Addr) *C.char) C.int {
		if !group.IsValid() {
			return C.UV_EINVAL
		}
		return C.uv_udp_set_membership(u.udp(), text(group), text(via), C.uv_membership(change))
	})
}

// SetSourceMembership wraps uv_udp_set_source_membership: it is SetMembership for
// the datagrams of one sender.
func (u *UDP) SetSourceMembership(group, via, source netip.Addr, change Membership) error {
	return u.doWithIPs("uv_udp_set_source_membership", func(text func(netip.Addr) *C.char) C.int {
		if !group.IsValid() || !source.IsValid() {
			return C.UV_EINVAL
		}
		return C.uv_udp_set_source_membership(u.udp(), text(group), text(via), text(source), C.uv_membership(change))
	})
}

// SetMulticastInterface wraps uv_udp_set_multicast_interface. via is as in
// SetMembership. Like the options below, it needs a handle that has a socket.
func (u *UDP) SetMulticastInterface(via netip.Addr) error {
	return u.doWithIPs("uv_udp_set_multicast_interface", func(text func(netip.Addr) *C.char) C.int {
		return C.uv_udp_set_multicast_interface(u.udp(), text(via))
	})
}

// SetMulticastLoop wraps uv_udp_set_multicast_loop: whether this host receives
// what the handle sends to a group.
func (u *UDP) SetMulticastLoop(enable bool) error {
	return u.do("uv_udp_set_multicast_loop", func() C.int { return C.uv_udp_set_multicast_loop(u.udp(), flag(enable)) })
}

// SetMulticastTTL wraps uv_udp_set_multicast_ttl. hops is from 0 to 255.
func (u *UDP) SetMulticastTTL(hops int) error {
	return u.doWithInt("uv_udp_set_multicast_ttl", hops, 0, func(hops C.int) C.int { return C.uv_udp_set_multicast_ttl(u.udp(), hops) })
}

// SetBroadcast wraps uv_udp_set_broadcast.
func (u *UDP) SetBroadcast(enable bool) error {
	return u.do("uv_udp_set_broadcast", func() C.int { return C.uv_udp_set_broadcast(u.udp(), flag(enable)) })
}

// SetTTL wraps uv_udp_set_ttl. hops is from 1 to 255.
func (u *UDP) SetTTL(hops int) error {
	return u.doWithInt("uv_udp_set_ttl", hops, 1, func(hops C.int) C.int { return C.uv_udp_set_ttl(u.udp(), hops) })
}

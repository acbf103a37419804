package module

import (
	"net/netip"
	"slices"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

// LookUp asks getaddrinfo for a host's addresses, and gives each once, in its order.
func LookUp(l *uv.Loop, host string, family libuv.Family, done func([]netip.Addr, error)) (*reqs.AddrLookup, error) {
	hints := reqs.Hints{Family: family, Socket: reqs.StreamSocket}
	return reqs.GetAddrInfo(l.Raw(), host, "", hints, func(found []reqs.AddrInfo, err error) {
		var ips []netip.Addr
		for _, info := range found {
			if ip := info.Addr.Addr(); !slices.Contains(ips, ip) {
				ips = append(ips, ip)
			}
		}
		if !l.Stopped() {
			done(ips, err)
		}
	})
}

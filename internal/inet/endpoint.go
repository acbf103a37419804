// Package inet turns package net's networks and addresses into libuv handles, for the
// modules that listen and dial.
package inet

import (
	"errors"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Unix is the network of Unix stream sockets.
const Unix = "unix"

var (
	errPort   = errors.New("the port must be a number from 0 to 65535")
	errFamily = errors.New("the address is not of the network's family")
	errName   = errors.New("the host must be an IP address or localhost; look a name up with uvdns.Lookup first")
)

// An Endpoint is an IP network and an address on it, parsed.
type Endpoint struct {
	Family libuv.Family
	Host   string
	IP     netip.Addr // zero unless Host is numeric
	Port   uint16
}

// Parse takes one of protocol's networks.
func Parse(op, protocol, network, address string) (e Endpoint, err error) {
	refuse := func(cause error) (Endpoint, error) { return e, uverr.At(uverr.Refuse(op, cause), address) }
	switch network {
	case protocol:
	case protocol + "4":
		e.Family = libuv.IPv4
	case protocol + "6":
		e.Family = libuv.IPv6
	default:
		return refuse(net.UnknownNetworkError(network))
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return refuse(err)
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil && port != "" {
		return refuse(errPort)
	}
	e.Host, e.Port = host, uint16(number)
	if ip, err := netip.ParseAddr(host); err == nil {
		e.IP = ip.Unmap()
	}
	if e.IP.IsValid() && !e.Admits(e.IP) {
		return refuse(errFamily)
	}
	return e, nil
}

// Admits reports whether ip is of the network's family.
func (e Endpoint) Admits(ip netip.Addr) bool {
	return e.Family == libuv.AnyFamily || ip.Is4() == (e.Family == libuv.IPv4)
}

// numeric returns the addresses that need no lookup, of which the first that works
// should be used. An empty host is every interface.
func (e Endpoint) numeric(op string) ([]netip.AddrPort, error) {
	at := func(ips ...netip.Addr) (addresses []netip.AddrPort, _ error) {
		for _, ip := range ips {
			if e.Admits(ip) {
				addresses = append(addresses, netip.AddrPortFrom(ip, e.Port))
			}
		}
		return addresses, nil
	}
	switch {
	case e.IP.IsValid():
		return at(e.IP)
	case e.Host == "":
		return at(netip.IPv6Unspecified(), netip.IPv4Unspecified())
	case strings.EqualFold(e.Host, "localhost"):
		return at(netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback())
	}
	return nil, uverr.At(uverr.Refuse(op, errName), e.Host)
}

// OpenOn calls open with each address that address stands for, until one is of a
// family that this machine has.
func OpenOn[T any](op, protocol, network, address string, open func(at netip.AddrPort, only6 bool) (T, error)) (opened T, err error) {
	e, err := Parse(op, protocol, network, address)
	if err != nil {
		return opened, err
	}
	candidates, err := e.numeric(op)
	for _, at := range candidates {
		opened, err = open(at, e.Family == libuv.IPv6)
		if !errors.Is(err, libuv.EAFNOSUPPORT) && !errors.Is(err, libuv.EADDRNOTAVAIL) {
			break
		}
	}
	return opened, uverr.At(err, address)
}

// Unmapped undoes what a socket for both families does to an IPv4 address.
func Unmapped(address netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}

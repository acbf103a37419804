package uvnet

import (
	"errors"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
)

const unixNetwork = "unix"

var (
	errPort   = errors.New("the port must be a number from 0 to 65535")
	errFamily = errors.New("the address is not of the network's family")
	errName   = errors.New("the host must be an IP address or localhost; look a name up with uvdns.Lookup first")
)

// An endpoint is an IP network and an address on it, parsed.
type endpoint struct {
	family libuv.Family
	host   string
	ip     netip.Addr // zero unless host is numeric
	port   uint16
}

// parse takes one of protocol's networks.
func parse(op, protocol, network, address string) (e endpoint, err error) {
	refuse := func(cause error) (endpoint, error) { return e, core.At(core.Refuse(op, cause), address) }
	switch network {
	case protocol:
	case protocol + "4":
		e.family = libuv.IPv4
	case protocol + "6":
		e.family = libuv.IPv6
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
	e.host, e.port = host, uint16(number)
	if ip, err := netip.ParseAddr(host); err == nil {
		e.ip = ip.Unmap()
	}
	if e.ip.IsValid() && !e.admits(e.ip) {
		return refuse(errFamily)
	}
	return e, nil
}

func (e endpoint) admits(ip netip.Addr) bool {
	return e.family == libuv.AnyFamily || ip.Is4() == (e.family == libuv.IPv4)
}

// numeric returns the addresses that need no lookup, of which the first that works
// should be used. An empty host is every interface.
func (e endpoint) numeric(op string) ([]netip.AddrPort, error) {
	at := func(ips ...netip.Addr) (addresses []netip.AddrPort, _ error) {
		for _, ip := range ips {
			if e.admits(ip) {
				addresses = append(addresses, netip.AddrPortFrom(ip, e.port))
			}
		}
		return addresses, nil
	}
	switch {
	case e.ip.IsValid():
		return at(e.ip)
	case e.host == "":
		return at(netip.IPv6Unspecified(), netip.IPv4Unspecified())
	case strings.EqualFold(e.host, "localhost"):
		return at(netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback())
	}
	return nil, core.At(core.Refuse(op, errName), e.host)
}

// openOn calls open with each address that address stands for, until one is of a
// family that this machine has.
func openOn[T any](op, protocol, network, address string, open func(at netip.AddrPort, only6 bool) (T, error)) (opened T, err error) {
	e, err := parse(op, protocol, network, address)
	if err != nil {
		return opened, err
	}
	candidates, err := e.numeric(op)
	for _, at := range candidates {
		opened, err = open(at, e.family == libuv.IPv6)
		if !errors.Is(err, libuv.EAFNOSUPPORT) && !errors.Is(err, libuv.EADDRNOTAVAIL) {
			break
		}
	}
	return opened, core.At(err, address)
}

// unmapped undoes what a socket for both families does to an IPv4 address.
func unmapped(address netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}

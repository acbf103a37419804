package uvdns

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"
)

const (
	dnsPort        = 53
	defaultTimeout = 5 * time.Second
	defaultTries   = 2
)

var errNegative = errors.New("a resolver's Timeout and Tries must not be negative")

// A Resolver has the options of [ResolveA] and the rest. The zero value is the
// system's. It holds no state, so one value can serve any number of loops.
//
// A name is asked as it is written, with no search domain and no cache. A result has
// at least one record, in the server's order, and names in it have no final dot. If ctx
// ends first, the query stops and the promise is rejected with the cause.
type Resolver struct {
	// Servers are IP addresses, with a port unless it is 53: "192.0.2.1" or
	// "[::1]:5353". They are asked in order, until one answers. If there are none, the
	// servers and the defaults of the other fields are those of [SystemResolver].
	Servers []string
	// Timeout is how long a server has for each reply. Zero is five seconds.
	Timeout time.Duration
	// Tries is how often each server is asked. Zero is twice.
	Tries int
}

// A plan is a Resolver that has been checked, and has its defaults.
type plan struct {
	servers []netip.AddrPort
	timeout time.Duration
	tries   int
}

func (c *client) plan(r Resolver) (p plan, err error) {
	var system Resolver
	if len(r.Servers) == 0 {
		system, err = c.systemResolver()
		if err != nil {
			return p, err
		}
		r.Servers = system.Servers
	}
	if r.Timeout < 0 || r.Tries < 0 {
		return p, errNegative
	}
	p.timeout = cmp.Or(r.Timeout, system.Timeout, defaultTimeout)
	p.tries = cmp.Or(r.Tries, system.Tries, defaultTries)
	for _, text := range r.Servers {
		server, err := parseServer(text)
		if err != nil {
			return p, err
		}
		p.servers = append(p.servers, server)
	}
	return p, nil
}

func parseServer(text string) (netip.AddrPort, error) {
	server, err := netip.ParseAddrPort(text)
	if err != nil {
		if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
			text = text[1 : len(text)-1]
		}
		ip, _ := netip.ParseAddr(text)
		server = netip.AddrPortFrom(ip, dnsPort)
	}
	ip := server.Addr().Unmap()
	switch {
	case !ip.IsValid() || server.Port() == 0:
		return server, fmt.Errorf("the name server %q is not an IP address, with or without a port", text)
	case ip == netip.IPv4Unspecified(): // it means this machine, whose replies come from loopback
		ip = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case ip == netip.IPv6Unspecified():
		ip = netip.IPv6Loopback()
	}
	return netip.AddrPortFrom(ip, server.Port()), nil
}

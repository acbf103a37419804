package uvnet

import (
	"cmp"
	"net/netip"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/inet"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
)

// connectIP finds the addresses to try, and starts on the first.
func (c *dial) connectIP(addr string) {
	e, err := inet.Parse(dialOp, "tcp", c.network, addr)
	c.host = cmp.Or(e.Host, "localhost")
	found := func(ips []netip.Addr, err error) {
		c.timer.Progress()
		c.untried = interleave(e, ips)
		switch {
		case c.finished:
		case err != nil:
			c.fail(err)
		case len(c.untried) == 0:
			c.fail(uverr.Err(dialOp, addr, libuv.EAI_NODATA))
		default:
			c.tryNext()
		}
	}
	if err != nil || e.IP.IsValid() {
		found([]netip.Addr{e.IP}, err)
	} else {
		c.lookUp(e.Family, found)
	}
}

func (c *dial) lookUp(family libuv.Family, use func([]netip.Addr, error)) {
	traceDone := c.tracer.lookUp(c.host)
	found := func(ips []netip.Addr, err error) {
		defer use(ips, err)
		traceDone(ips, err)
	}
	if c.Lookup != nil {
		c.Lookup(c.host).OnSettled(found)
		return
	}
	request, err := module.LookUp(c.loop, c.host, family, found)
	if err != nil {
		found(nil, err)
	} else {
		c.cleanups = append(c.cleanups, func() { _ = request.Cancel() }) // it fails unless the lookup is still queued
	}
}

// interleave keeps the addresses of e's family, and alternates between families.
func interleave(e inet.Endpoint, ips []netip.Addr) (addresses []netip.AddrPort) {
	var byFamily [2][]netip.AddrPort
	for _, ip := range ips {
		ip = ip.Unmap()
		if e.Admits(ip) {
			which := inet.FlagIf[uint](ip.Is4() != ips[0].Unmap().Is4(), 1)
			byFamily[which] = append(byFamily[which], netip.AddrPortFrom(ip, e.Port))
		}
	}
	for i := range ips {
		for _, family := range byFamily {
			if i < len(family) {
				addresses = append(addresses, family[i])
			}
		}
	}
	return addresses
}

package uvnet

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http/httptrace"
	"net/netip"
)

// A tracer tells a context's [httptrace.ClientTrace] of the steps of a dial, as [net.Dialer]
// does. Each method reports a start, and returns the function that reports the end.
type tracer struct{ hooks *httptrace.ClientTrace }

var noHooks httptrace.ClientTrace

func tracerOf(ctx context.Context) tracer {
	return tracer{cmp.Or(httptrace.ContextClientTrace(ctx), &noHooks)}
}

func (t tracer) lookUp(host string) (done func([]netip.Addr, error)) {
	if t.hooks.DNSStart != nil {
		t.hooks.DNSStart(httptrace.DNSStartInfo{Host: host})
	}
	return func(ips []netip.Addr, err error) {
		if t.hooks.DNSDone == nil {
			return
		}
		info := httptrace.DNSDoneInfo{Err: err}
		for _, ip := range ips {
			info.Addrs = append(info.Addrs, net.IPAddr{IP: ip.AsSlice(), Zone: ip.Zone()})
		}
		t.hooks.DNSDone(info)
	}
}

func (t tracer) connect(network, addr string) (done func(error)) {
	if t.hooks.ConnectStart != nil {
		t.hooks.ConnectStart(network, addr)
	}
	return func(err error) {
		if t.hooks.ConnectDone != nil {
			t.hooks.ConnectDone(network, addr, err)
		}
	}
}

// handshake adds the report of the end to done.
func (t tracer) handshake(done func(*Socket, error)) func(*Socket, error) {
	if t.hooks.TLSHandshakeStart != nil {
		t.hooks.TLSHandshakeStart()
	}
	if t.hooks.TLSHandshakeDone == nil {
		return done
	}
	return func(socket *Socket, err error) {
		defer done(socket, err)
		var state tls.ConnectionState
		if socket != nil {
			state = *socket.TLS()
		}
		t.hooks.TLSHandshakeDone(state, err)
	}
}

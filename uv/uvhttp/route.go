package uvhttp

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"

	"golang.org/x/net/idna"

	"github.com/go-libuv/libuv/internal/expect"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// A route is the way to a request's server.
type route struct {
	destination
	proxy *url.URL // nil if there is none
}

// A destination is what requests must have in common to share a connection.
type destination struct {
	address string // of the server, or empty if the proxy takes requests for any
	secure  bool
	through string // the proxy's URL, with its credentials
}

// isForwarded reports whether requests go to the proxy itself, and not through a tunnel.
func (d destination) isForwarded() bool { return d.address == "" }

var defaultPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

func addressOf(u *url.URL) string {
	host := u.Hostname()
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	return net.JoinHostPort(host, cmp.Or(u.Port(), defaultPorts[cmp.Or(u.Scheme, "http")]))
}

func (tr *Transport) routeOf(r *http.Request) (to route, err error) {
	if err := cmp.Or(checkCaller(tr.loop), checkRequest(r)); err != nil {
		return to, err
	}
	to.address, to.secure = addressOf(r.URL), r.URL.Scheme == "https"
	if tr.Proxy != nil {
		to.proxy, err = tr.Proxy(r)
	}
	if err != nil || to.proxy == nil {
		return to, err
	}
	if err := cmp.Or(checkProxy(to.proxy), checkHeader(tr.ProxyConnectHeader)); err != nil {
		return to, fmt.Errorf("uvhttp: the proxy %q: %w", to.proxy.Redacted(), err)
	}
	to.through = to.proxy.String()
	// A proxy that forwards a request drops its Upgrade header.
	if !to.secure && !isSOCKS(to.proxy) && r.Header["Upgrade"] == nil {
		to.address = ""
	}
	return to, nil
}

// firstHop is the address that is dialled.
func (to route) firstHop() string {
	if to.proxy != nil {
		return addressOf(to.proxy)
	}
	return to.address
}

// newConn makes a connection that has none of the request's [uv.Local] values, since it will
// serve others. The request's own hooks and lookup do get them.
func (tr *Transport) newConn(ctx context.Context, t *uv.Task, to route) (c *clientConn, err error) {
	values, dialer := tr.loop.Snapshot(), tr.Dialer
	ctx = moveTrace(ctx, func(hook func() error) (err error) {
		values.Run(func() { err = hook() })
		return err
	})
	if lookup := dialer.Lookup; lookup != nil {
		dialer.Lookup = func(host string) (found *uv.Promise[[]netip.Addr]) {
			values.Run(func() { found = lookup(host) })
			return found
		}
	}
	tr.loop.EmptySnapshot().Run(func() {
		var socket *uvnet.Socket
		socket, err = tr.dial(ctx, t, dialer, to)
		if err == nil {
			c = newClientConn(tr.pool(), to.destination, socket)
		}
	})
	return c, err
}

// dial returns a socket that is ready for requests.
func (tr *Transport) dial(ctx context.Context, t *uv.Task, dialer uvnet.Dialer, to route) (*uvnet.Socket, error) {
	answers, wait := expect.Of(tr.loop), new(expect.Wait)
	answers.Begin(wait)
	defer answers.End(wait)

	dialer.TLS = nil
	if to.proxy == nil && to.secure || to.proxy != nil && to.proxy.Scheme == "https" {
		dialer.TLS = tr.tlsFor(to.firstHop())
	}
	socket, err := dialer.Dial(ctx, tr.loop, "tcp", to.firstHop()).Await(t)
	switch {
	case err != nil && to.proxy != nil:
		return nil, proxyError(err)
	case err != nil || to.proxy == nil || to.isForwarded():
		return socket, err
	}
	return tr.tunnel(ctx, t, socket, to)
}

func (tr *Transport) tlsFor(address string) *tls.Config {
	config := cmp.Or(tr.Dialer.TLS, new(tls.Config)).Clone()
	config.NextProtos = []string{alpnName}
	if config.ServerName == "" {
		config.ServerName, _, _ = net.SplitHostPort(address)
	}
	return config
}

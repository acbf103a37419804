package uvnet

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net/netip"
	"os"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/inet"
	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

// headStart is how long one of a name's addresses is tried alone, as in RFC 8305.
const headStart = 250 * time.Millisecond

// A Dialer has the options of [Dial]. The zero value is the default.
type Dialer struct {
	// Timeout limits the whole dial, with an error that matches
	// [os.ErrDeadlineExceeded]. Zero leaves it to the system.
	Timeout time.Duration
	// TLS, unless it is nil, makes the connection a TLS client. If it has no
	// ServerName, that is the host.
	TLS *tls.Config
	// Lookup takes the place of getaddrinfo, which runs on the pool.
	Lookup func(host string) *uv.Promise[[]netip.Addr]
}

// Dial connects to addr. An empty host is localhost.
//
// It tries each address of a name, alternating between IPv6 and IPv4. The next
// attempt starts when the last has failed or had 250 ms, and the first to connect
// wins. If all fail, the error joins theirs.
func Dial(l *uv.Loop, network, addr string) *uv.Promise[*Socket] {
	return Dialer{}.Dial(context.Background(), l, network, addr)
}

// DialTLS is [Dial] and then [TLSClient]. A nil config verifies the host against the
// system's roots.
func DialTLS(l *uv.Loop, network, addr string, config *tls.Config) *uv.Promise[*Socket] {
	return Dialer{TLS: cmp.Or(config, new(tls.Config))}.Dial(context.Background(), l, network, addr)
}

// Dial is [Dial] with options. If ctx ends before the socket is ready, the promise is
// rejected with its cause; after that, ctx does not matter.
func (d Dialer) Dial(ctx context.Context, l *uv.Loop, network, addr string) *uv.Promise[*Socket] {
	module.Own(l, dialOp)
	if ctx == nil {
		return uv.Rejected[*Socket](l, core.Refuse(dialOp, core.ErrNilContext))
	}
	if ctx.Err() != nil {
		return uv.Rejected[*Socket](l, context.Cause(ctx))
	}
	promise, resolver := uv.WithResolvers[*Socket](l)
	c := &dial{Dialer: d, loop: l, resolver: resolver}
	c.undo = append(c.undo, module.Watch(ctx, l, c.fail))
	if d.Timeout != 0 {
		c.limit = look.After(l, min(d.Timeout, uv.MaxDelay), func() {
			c.fail(&libuv.Error{Op: dialOp, Path: addr, Code: libuv.ETIMEDOUT, Cause: os.ErrDeadlineExceeded})
		})
	}
	if network == inet.Unix {
		c.connectUnix(addr)
	} else {
		c.connectIP(network, addr)
	}
	return promise
}

const dialOp = "uvnet.Dial"

// A dial is the attempts to connect to one address.
type dial struct {
	Dialer
	loop     *uv.Loop
	resolver uv.Resolver[*Socket]
	host     string

	untried  []netip.AddrPort
	attempts []handles.Stream // nil where one is over
	failures []error
	limit    *look.Timer // nil without a Timeout
	next     *look.Timer // starts the next attempt
	raw      *Socket     // set once an attempt has won
	undo     []func()    // what must not outlast the dial
	over     bool
}

func (c *dial) connectUnix(path string) {
	pipe, err := handles.NewPipe(c.loop.Raw(), false)
	c.attempt(pipe, err, func(done func(error)) (*reqs.Connect, error) { return pipe.Connect(inet.PipeName(path), done) })
}

func (c *dial) connectIP(network, addr string) {
	e, err := inet.Parse(dialOp, "tcp", network, addr)
	c.host = cmp.Or(e.Host, "localhost")
	found := func(ips []netip.Addr, err error) {
		c.limit.Progress()
		c.untried = interleave(e, ips)
		switch {
		case c.over:
		case err != nil:
			c.fail(err)
		case len(c.untried) == 0:
			c.fail(core.Err(dialOp, addr, libuv.EAI_NODATA))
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

func (c *dial) lookUp(family libuv.Family, found func([]netip.Addr, error)) {
	if c.Lookup != nil {
		uv.Handle(c.Lookup(c.host), func(ips []netip.Addr, err error, _ uv.Resolver[struct{}]) { found(ips, err) })
		return
	}
	if request, err := module.LookUp(c.loop, c.host, family, found); err != nil {
		c.fail(err)
	} else {
		c.undo = append(c.undo, func() { _ = request.Cancel() }) // it fails unless the lookup is still queued
	}
}

// interleave keeps the addresses of e's family, and alternates between families.
func interleave(e inet.Endpoint, ips []netip.Addr) (addresses []netip.AddrPort) {
	var byFamily [2][]netip.AddrPort
	for _, ip := range ips {
		ip = ip.Unmap()
		if e.Admits(ip) {
			turn := inet.FlagIf[uint](ip.Is4() != ips[0].Unmap().Is4(), 1)
			byFamily[turn] = append(byFamily[turn], netip.AddrPortFrom(ip, e.Port))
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

func (c *dial) tryNext() {
	to := c.untried[0]
	c.next.Stop()
	c.untried = c.untried[1:]
	if len(c.untried) > 0 {
		c.next = look.After(c.loop, headStart, c.tryNext)
	}
	tcp, err := handles.NewTCP(c.loop.Raw())
	c.attempt(tcp, err, func(done func(error)) (*reqs.Connect, error) {
		core.Must(tcp.SetNoDelay(true))
		return tcp.Connect(to, done)
	})
}

// attempt takes what a handle's constructor returned.
func (c *dial) attempt(handle handles.Stream, err error, connect func(done func(error)) (*reqs.Connect, error)) {
	index := len(c.attempts)
	c.attempts = append(c.attempts, nil)
	if err == nil {
		c.attempts[index] = handle
		_, err = connect(func(err error) { c.attempted(index, err) })
	}
	if err != nil {
		c.attemptFailed(index, err)
	}
}

func (c *dial) attempted(index int, err error) {
	handle := c.attempts[index]
	c.limit.Progress()
	switch {
	case handle == nil || module.Stopped(c.loop): // it was given up
	case err != nil:
		c.attemptFailed(index, err)
	default:
		c.attempts[index] = nil
		c.giveUpAll()
		c.raw = newSocket(c.loop, handle, nil)
		c.connected()
	}
}

func (c *dial) attemptFailed(index int, err error) {
	c.giveUp(index)
	c.failures = append(c.failures, err)
	switch {
	case len(c.untried) > 0:
		c.tryNext()
	case len(c.attempts) == 1:
		c.fail(err)
	case len(c.failures) == len(c.attempts):
		c.fail(errors.Join(c.failures...))
	}
}

func (c *dial) giveUp(index int) {
	if handle := c.attempts[index]; handle != nil {
		c.attempts[index] = nil
		core.Must(handle.Close(nil))
	}
}

func (c *dial) giveUpAll() {
	c.next.Stop()
	for index := range c.attempts {
		c.giveUp(index)
	}
}

func (c *dial) connected() {
	if c.TLS == nil {
		c.finish(c.raw, nil)
		return
	}
	config := c.TLS
	if config.ServerName == "" {
		config = config.Clone()
		config.ServerName = c.host
	}
	if c.limit == nil {
		c.limit = limitHandshake(c.raw, DefaultHandshakeTimeout)
	}
	handshake(c.raw, asClient, config, c.limit, c.finish)
}

func (c *dial) fail(err error) { c.finish(nil, err) }

func (c *dial) finish(socket *Socket, err error) {
	if c.over {
		return
	}
	c.over = true
	c.limit.Stop()
	c.giveUpAll()
	for _, undo := range c.undo {
		undo()
	}
	if err != nil && c.raw != nil {
		c.raw.Close()
	}
	module.Settle(c.resolver, socket, err)
}

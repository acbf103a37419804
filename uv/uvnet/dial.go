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
	"github.com/go-libuv/libuv/internal/inet"
	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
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
// rejected with its cause; after that, ctx does not matter. As with [net.Dialer], a
// [net/http/httptrace.ClientTrace] in ctx hears of each step.
func (d Dialer) Dial(ctx context.Context, l *uv.Loop, network, addr string) *uv.Promise[*Socket] {
	module.Own(l, dialOp)
	if ctx == nil {
		return uv.Rejected[*Socket](l, uverr.Refuse(dialOp, uverr.ErrNilContext))
	}
	if ctx.Err() != nil {
		return uv.Rejected[*Socket](l, context.Cause(ctx))
	}
	promise, resolver := uv.WithResolvers[*Socket](l)
	c := &dial{Dialer: d, ctx: ctx, loop: l, resolver: resolver, tracer: tracerOf(ctx), network: network}
	c.cleanups = append(c.cleanups, l.OnDone(ctx, c.fail))
	if d.Timeout != 0 {
		c.timer = look.After(l, d.Timeout, func() {
			c.fail(&libuv.Error{Op: dialOp, Path: addr, Code: libuv.ETIMEDOUT, Cause: os.ErrDeadlineExceeded})
		})
	}
	if network == inet.Unix {
		c.connectUnix(addr)
	} else {
		c.connectIP(addr)
	}
	return promise
}

const dialOp = "uvnet.Dial"

// A dial is the attempts to connect to one address.
type dial struct {
	Dialer
	ctx      context.Context
	loop     *uv.Loop
	resolver uv.Resolver[*Socket]
	tracer   tracer
	network  string
	host     string

	untried  []netip.AddrPort
	attempts []*attempt // nil where one is over
	failures []error
	timer    *look.Timer // for the Timeout, or else for the TLS handshake; may be nil
	next     *look.Timer // starts the next attempt
	raw      *Socket     // set once an attempt has won
	cleanups []func()    // run when it is finished
	finished bool
}

// An attempt is a connect that is under way.
type attempt struct {
	handle    handles.Stream
	traceDone func(error)
}

func (c *dial) connectUnix(path string) {
	pipe, err := handles.NewPipe(c.loop.Raw(), false)
	c.start(path, pipe, err, func(done func(error)) (*reqs.Connect, error) { return pipe.Connect(path, done) })
}

func (c *dial) tryNext() {
	to := c.untried[0]
	c.next.Stop()
	c.untried = c.untried[1:]
	if len(c.untried) > 0 {
		c.next = look.After(c.loop, headStart, c.tryNext)
	}
	tcp, err := handles.NewTCP(c.loop.Raw())
	c.start(to.String(), tcp, err, func(done func(error)) (*reqs.Connect, error) {
		uverr.Must(tcp.SetNoDelay(true))
		return tcp.Connect(to, done)
	})
}

// start begins an attempt. handle and err are the results of the handle's constructor.
func (c *dial) start(to string, handle handles.Stream, err error, connect func(done func(error)) (*reqs.Connect, error)) {
	index, a := len(c.attempts), &attempt{traceDone: c.tracer.connect(c.network, to)}
	c.attempts = append(c.attempts, a)
	if err == nil {
		a.handle = handle
		_, err = connect(func(err error) { c.connectDone(index, err) })
	}
	if err != nil {
		c.attemptFailed(index, err)
	}
}

func (c *dial) connectDone(index int, err error) {
	a := c.attempts[index]
	if a == nil || c.loop.Stopped() { // it was abandoned
		return
	}
	c.timer.Progress()
	if err != nil {
		c.attemptFailed(index, err)
		return
	}
	c.attempts[index] = nil
	c.raw = newSocket(c.loop, a.handle, nil)
	defer c.connected()
	c.abandonAll(context.Canceled)
	a.traceDone(nil)
}

func (c *dial) attemptFailed(index int, err error) {
	c.abandon(index, err)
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

func (c *dial) abandon(index int, cause error) {
	a := c.attempts[index]
	if a == nil {
		return
	}
	c.attempts[index] = nil
	if a.handle != nil {
		uverr.Must(a.handle.Close(nil))
	}
	a.traceDone(cause)
}

func (c *dial) abandonAll(cause error) {
	c.next.Stop()
	for index := range c.attempts {
		c.abandon(index, cause)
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
	if c.timer == nil {
		c.timer = limitHandshake(c.raw, DefaultHandshakeTimeout)
	}
	handshake(c.raw, asClient, config, c.timer, c.tracer.handshake(c.finish))
}

func (c *dial) fail(err error) { c.finish(nil, err) }

func (c *dial) finish(socket *Socket, err error) {
	if c.finished {
		return
	}
	c.finished = true
	if c.ctx.Err() != nil { // its callback may not have run yet
		socket, err = nil, context.Cause(c.ctx)
	}
	c.timer.Stop()
	c.abandonAll(err)
	for _, cleanup := range c.cleanups {
		cleanup()
	}
	if err != nil && c.raw != nil {
		c.raw.Close()
	}
	c.resolver.Settle(socket, err)
}

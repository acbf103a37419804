package uvhttp

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// A Server answers the requests on its connections.
type Server struct {
	config
	loop     *uv.Loop
	handler  Handler
	ctx      context.Context
	listener *uvnet.Server // nil unless it came from Listen
	conns    map[*conn]struct{}
	outbox   *outbox

	closing   bool
	onDrained []func()
}

// Listen starts a server on addr, which is as in [uvnet.Listen].
func Listen(l *uv.Loop, addr string, h Handler, opts ...Option) (*Server, error) {
	s, err := newServer("uvhttp.Listen", l, h, opts)
	if err != nil {
		return nil, err
	}
	if s.listener, err = uvnet.Listen(l, s.network, addr, s.Serve); err != nil {
		return nil, err
	}
	return s, nil
}

// NewServer returns a server that does not listen, and is given its connections
// through [Server.Serve], as in a cluster.
func NewServer(l *uv.Loop, h Handler, opts ...Option) (*Server, error) {
	return newServer("uvhttp.NewServer", l, h, opts)
}

// loopKey is the context key of a request's loop.
type loopKey struct{}

func newServer(op string, l *uv.Loop, h Handler, opts []Option) (*Server, error) {
	if err := module.Check(l, op); err != nil {
		return nil, err
	}
	if h == nil {
		return nil, core.Refuse(op, libuv.ErrNilCallback)
	}
	config, err := configure(opts)
	if err != nil {
		return nil, core.Refuse(op, err)
	}
	// Each request's task cancels its own context, even as the loop ends.
	ctx := context.WithValue(context.WithoutCancel(l.Context()), loopKey{}, l)
	// Without this, httputil.ReverseProxy would pass a broken reply on as a whole one.
	ctx = context.WithValue(ctx, http.ServerContextKey, new(http.Server))
	return &Server{config: config, loop: l, handler: h, ctx: ctx, conns: map[*conn]struct{}{}, outbox: outboxOf(l)}, nil
}

var errSocket = errors.New("the socket is nil, or belongs to another loop")

// Serve takes charge of a connection of the server's loop.
func (s *Server) Serve(socket *uvnet.Socket) {
	const op = "uvhttp.Server.Serve"
	if module.Own(s.loop, op); socket == nil || socket.Loop() != s.loop {
		panic(core.Refuse(op, errSocket))
	}
	if !socket.Closed() {
		s.accept(socket)
	}
}

// Addr returns the address that it listens on, or nil if it does not. Any goroutine
// may call it.
func (s *Server) Addr() net.Addr {
	if s.listener == nil {
		return nil
	}
	return s.listener.Addr()
}

// shutdownGrace is for a request that is on its way as the server shuts down.
const shutdownGrace = 500 * time.Millisecond

// Shutdown stops listening, lets each request finish, and closes its connection after
// the reply. An idle connection gets half a second for one last request. Hijacked
// ones are left alone.
//
// The promise is fulfilled when no connection is left. If ctx ends first, Shutdown
// calls [Server.Close], and the promise is rejected with ctx's cause.
func (s *Server) Shutdown(ctx context.Context) *uv.Promise[struct{}] {
	const op = "uvhttp.Server.Shutdown"
	if module.Own(s.loop, op); ctx == nil {
		return uv.Rejected[struct{}](s.loop, core.Refuse(op, core.ErrNilContext))
	}
	promise, r := uv.WithResolvers[struct{}](s.loop)
	stop := module.Watch(ctx, s.loop, func(cause error) {
		r.Reject(cause)
		s.Close()
	})
	s.onDrained = append(s.onDrained, func() {
		stop()
		r.Resolve(struct{}{})
	})
	if s.stopListening() {
		for c := range s.conns {
			c.hurry()
		}
	}
	s.checkDrained()
	return promise
}

// Close stops listening and closes every connection now, but for hijacked ones. The
// contexts of their requests end.
func (s *Server) Close() {
	if module.OwnUnlessStopped(s.loop, "uvhttp.Server.Close") {
		s.stopListening()
		s.outbox.flush()
		for c := range s.conns {
			c.socket.Close()
		}
	}
}

func (s *Server) stopListening() (first bool) {
	if s.listener != nil {
		s.listener.Close()
	}
	first, s.closing = !s.closing, true
	return first
}

func (s *Server) forget(c *conn) {
	delete(s.conns, c)
	s.checkDrained()
}

func (s *Server) checkDrained() {
	if len(s.conns) == 0 {
		for _, fn := range s.onDrained {
			fn()
		}
		s.onDrained = nil
	}
}

package uvhttp

import (
	"context"
	"errors"
	"net"
	"net/http"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// A Server answers the requests on its connections.
type Server struct {
	config
	loop     *uv.Loop
	handler  Handler
	ctx      context.Context
	lastCtx  context.Context // from contextAt
	listener *uvnet.Server   // nil unless it came from Listen
	peers    queue.List[*peer]
	outbox   *outbox

	closing, closed bool // by Shutdown or Close, and by Close
	onDrained       []func()
}

// Listen starts a server on addr, which is as in [uvnet.Listen].
func Listen(l *uv.Loop, addr string, h Handler, opts ...Option) (*Server, error) {
	s, err := newServer("uvhttp.Listen", l, h, opts)
	if err != nil {
		return nil, err
	}
	s.listener, err = uvnet.Listen(l, s.network, addr, s.Serve)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// NewServer returns a server that does not listen, and is given its connections
// through [Server.Serve], as in a cluster.
func NewServer(l *uv.Loop, h Handler, opts ...Option) (*Server, error) {
	return newServer("uvhttp.NewServer", l, h, opts)
}

func newServer(op string, l *uv.Loop, h Handler, opts []Option) (*Server, error) {
	if err := l.Check(op); err != nil {
		return nil, err
	}
	if h == nil {
		return nil, uverr.Refuse(op, libuv.ErrNilCallback)
	}
	config, err := configure(opts)
	if err != nil {
		return nil, uverr.Refuse(op, err)
	}
	// Each request's task cancels its own context, even as the loop ends.
	ctx := context.WithValue(context.WithoutCancel(l.Context()), loopKey{}, l)
	// Without this, httputil.ReverseProxy would pass a broken reply on as a whole one.
	ctx = context.WithValue(ctx, http.ServerContextKey, new(http.Server))
	return &Server{config: config, loop: l, handler: h, ctx: ctx, lastCtx: ctx, outbox: outboxOf(l)}, nil
}

var errSocket = errors.New("the socket is nil, or belongs to another loop")

// Serve takes charge of a connection of the server's loop.
func (s *Server) Serve(socket *uvnet.Socket) {
	const op = "uvhttp.Server.Serve"
	module.Own(s.loop, op)
	if socket == nil || socket.Loop() != s.loop {
		panic(uverr.Refuse(op, errSocket))
	}
	if s.closed {
		socket.Close()
	} else if !socket.Closed() {
		s.accept(socket)
	}
}

// contextAt returns the context of a connection to local. Most have the same address as the
// one before, and share its context.
func (s *Server) contextAt(local net.Addr) context.Context {
	last, _ := s.lastCtx.Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if tcp, ok := local.(*net.TCPAddr); !ok || last == nil || last.AddrPort() != tcp.AddrPort() {
		s.lastCtx = context.WithValue(s.ctx, http.LocalAddrContextKey, local)
	}
	return s.lastCtx
}

// Addr returns the address that it listens on, or nil if it does not. Any goroutine
// may call it.
func (s *Server) Addr() net.Addr {
	if s.listener == nil {
		return nil
	}
	return s.listener.Addr()
}

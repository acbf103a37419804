package uvhttp

import (
	"context"
	"crypto/tls"
	"net/http"
	"time"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// A conn is one of a server's connections. It has a task and buffers only while it
// has requests.
type conn struct {
	server *Server
	socket *uvnet.Socket
	ctx    context.Context
	remote string
	tls    *tls.ConnectionState

	timer   *uv.Timer // closes it, unless it has a session then
	timeout time.Duration
	session *session
	current *requestContext                       // of the request that is being handled
	task    func(*uv.Task, uv.Resolver[struct{}]) // nil during the TLS handshake
	onTick  func()

	flushDue, inOutbox bool

	blanks int  // line ends to skip, which old clients send after a POST
	left   bool // the client has ended its side
	over   bool // it takes no more requests

	hijacked, upgraded bool
	onShutdown         module.Signal
}

func (s *Server) accept(socket *uvnet.Socket) {
	c := &conn{server: s, socket: socket}
	s.conns[c] = struct{}{}
	socket.OnClose(func(error) {
		c.leave()
		c.timer.Stop()
		s.forget(c)
	})
	if c.closeAfter(s.header); s.closing {
		c.hurry()
	}
	if s.tls == nil {
		c.open(socket)
		return
	}
	uv.Handle(uvnet.TLSServer(socket, s.tls), func(secure *uvnet.Socket, err error, _ uv.Resolver[struct{}]) {
		if err != nil {
			s.log().Debug("uvhttp: a handshake failed", "error", err)
		} else {
			c.open(secure)
		}
	})
}

func (c *conn) open(socket *uvnet.Socket) {
	c.socket, c.tls, c.remote = socket, socket.TLS(), socket.RemoteAddr().String()
	c.ctx = context.WithValue(c.server.ctx, http.LocalAddrContextKey, socket.LocalAddr())
	c.task, c.onTick = c.serve, c.flush
	socket.SetHalfOpen(true)
	socket.OnDataBorrowed(c.receive)
	socket.OnEnd(func() {
		c.leave()
		c.closeIfIdle()
	})
}

func (c *conn) leave() {
	if c.left = true; c.current != nil {
		c.current.end()
	}
}

// closeAfter sets the timer, which is cheap if d is the same as last time.
func (c *conn) closeAfter(d time.Duration) {
	if c.timer != nil && c.timeout == d {
		c.timer.Refresh()
		return
	}
	c.timer.Stop()
	c.timeout = d
	c.timer = c.server.loop.SetTimeout(d, c.closeIfIdle)
	c.timer.Unref()
}

func (c *conn) closeIfIdle() {
	switch c.server.outbox.makeWayFor(c); {
	case c.session != nil || c.hijacked:
	case c.socket.Buffered() > 0 && c.task != nil:
		c.receive(nil) // a task that waits for the client to read its reply
	default:
		c.socket.Close()
	}
}

// hurry cuts an idle connection's wait short, for a shutdown.
func (c *conn) hurry() {
	c.announceShutdown()
	if !c.over && !c.hijacked {
		c.closeAfter(min(c.timeout, shutdownGrace))
	}
}

// receive starts a task for p. Most often that has ended by the time that it returns.
func (c *conn) receive(p []byte) {
	if c.over {
		return
	}
	c.server.outbox.makeWayFor(c)
	c.session = newSession(c, p)
	uv.AsyncHandle(c.server.loop, c.task)
	if s := c.session; s != nil && !c.hijacked {
		s.keepArrived()
		c.socket.Pause() // the task reads what else it needs
	}
}

func (c *conn) flush() {
	c.flushDue = false
	if s := c.session; s != nil && !s.flushing && len(s.out) > 0 {
		_ = s.flush(nil, nil) // an error closes the socket, which the task then finds
	}
}

// An outcome is what a request leaves its connection fit for.
type outcome uint8

const (
	aborted outcome = iota
	reusable
	finished
	// The client may send more. Closing with that unread would reset the connection, and could destroy the reply.
	finishedWithInput
)

func (c *conn) serve(t *uv.Task, r uv.Resolver[struct{}]) {
	s, result := c.session, aborted
	defer func() {
		r.Resolve(struct{}{}) // so that a handler's Goexit is no unhandled rejection
		c.rest(s, result)
	}()
	next := reusable
	for next == reusable && s.hasRequest() {
		next = s.exchange(t)
	}
	switch {
	case c.hijacked:
	case next == reusable && !c.left && c.server.outbox.take(c, s.out):
		s.out, result = s.out[:0], reusable
	case s.flush(t, nil) == nil:
		result = next
	}
}

// lingering is how long a finished connection waits for the client to close first.
const lingering = time.Second

func (c *conn) rest(s *session, result outcome) {
	if c.session = nil; c.hijacked {
		return
	}
	if result == finished && s.hasRequest() {
		result = finishedWithInput
	}
	if result == reusable || result == finished { // or else a stray task may still be in the session
		s.release()
	}
	c.over = result != reusable
	switch {
	case c.left || c.socket.Closed() || result == aborted || result == finished:
		c.over = true
		c.socket.Close()
		return
	case result == finishedWithInput:
		c.socket.End()
		c.closeAfter(lingering)
	case c.server.closing:
		c.closeAfter(min(c.server.idle, shutdownGrace))
	default:
		c.closeAfter(c.server.idle)
	}
	c.socket.Resume()
}

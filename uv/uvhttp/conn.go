package uvhttp

import (
	"context"
	"crypto/tls"
	"net/http"
	"time"

	"github.com/go-libuv/libuv/internal/fair"
	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// A conn is one of a server's connections. It has a task and buffers only while it
// has requests.
type conn struct {
	server *Server
	place  queue.Element[*conn] // in the server's list, unless its Value is nil
	socket *uvnet.Socket
	ctx    context.Context
	values uv.Snapshot // that each request starts with
	remote string
	tls    *tls.ConnectionState

	timer   *look.Timer // closes it, unless it has a session then
	timeout time.Duration
	session *session
	current *reply                                // whose handler is running
	task    func(*uv.Task, uv.Resolver[struct{}]) // nil during the TLS handshake
	onTick  func()

	onShutdown   module.Signal
	stopWatching func() // for a hang-up; see watchClient

	// Apart, so that many requests never cause a pause inside a handler's write.
	pipelining, writing fair.Budget

	blanks             int8 // line ends to skip, which old clients send after a POST
	flushDue, inOutbox bool

	hungUp   bool // the client has ended its side
	left     bool // and the socket has no more of its data
	closed   bool // the socket has emitted close
	over     bool // it takes no more requests
	hijacked bool // the socket is a handler's
	upgraded bool // but Shutdown and Close still apply to it
}

func (s *Server) accept(socket *uvnet.Socket) {
	c := &conn{server: s, socket: socket, values: s.loop.Snapshot()}
	c.place.Value = c
	s.conns.Push(&c.place)
	socket.OnClose(func(error) {
		c.closed = true
		c.leave()
		c.timer.Stop()
		c.onShutdown.Clear()
		c.forgetIfDone()
	})
	c.closeAfter(s.header)
	if s.closing {
		c.hurry()
	}
	if s.tls == nil {
		c.open(socket)
		return
	}
	uvnet.TLSServer(socket, s.tls).OnSettled(func(secure *uvnet.Socket, err error) {
		if err != nil {
			s.log().Debug("uvhttp: a handshake failed", "error", err)
		} else {
			c.timer.Progress()
			c.open(secure)
		}
	})
}

func (c *conn) forgetIfDone() {
	if c.closed && c.session == nil {
		c.server.forget(c)
	}
}

func (c *conn) open(socket *uvnet.Socket) {
	c.socket, c.tls, c.remote = socket, socket.TLS(), socket.RemoteAddr().String()
	c.ctx = context.WithValue(c.server.ctx, http.LocalAddrContextKey, socket.LocalAddr())
	c.task, c.onTick = c.serve, c.flush
	socket.SetHalfOpen(true)
	socket.SetStallTimeout(c.server.stall)
	socket.OnDataBorrowed(c.receive)
	socket.OnEnd(func() {
		c.leave()
		c.closeIfIdle()
	})
}

func (c *conn) leave() {
	c.left = true
	c.hangUp()
}

// hangUp ends the request's context, unless [http.Hijacker]'s contract keeps that.
func (c *conn) hangUp() {
	c.hungUp = true
	if c.current != nil && (!c.hijacked || c.upgraded) {
		c.current.endContext()
	}
}

// watchClient precedes any pause of the socket, whose end may then wait behind unread data.
func (c *conn) watchClient() {
	if c.stopWatching == nil {
		c.stopWatching = c.socket.OnHangUp(c.hangUp)
	}
}

func (c *conn) stopWatchingClient() {
	if c.stopWatching != nil {
		c.stopWatching()
		c.stopWatching = nil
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
	c.timer = look.After(c.server.loop, d, c.closeIfIdle)
	c.timer.Unref()
}

func (c *conn) closeIfIdle() {
	c.server.outbox.flushBefore(c)
	switch {
	case c.session != nil || c.hijacked:
	case c.socket.Buffered() > 0 && c.task != nil:
		c.receive(nil) // a task that waits for the client to read its reply
	default:
		c.socket.Close()
	}
}

// receive starts a task for p. Most often that has ended by the time that it returns.
func (c *conn) receive(p []byte) {
	switch {
	case c.over:
	case c.session != nil:
		c.session.arrived = append(c.session.arrived, p...)
		c.watchClient()
		c.socket.Pause() // the task reads what else it needs
	default:
		c.server.outbox.flushBefore(c)
		c.session = newSession(c, p)
		// The event may come from a tick that an earlier handler's read asked for.
		c.values.Run(func() { uv.AsyncHandle(c.server.loop, c.task) })
		if c.session != nil && !c.hijacked {
			c.session.keepArrived()
		}
	}
}

func (c *conn) flush() {
	c.flushDue = false
	if s := c.session; s != nil && len(s.out) > 0 {
		_ = s.flush(nil) // an error closes the socket, which the task then finds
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
		c.endSession(s, result)
	}()
	next := c.exchangeAll(t, s)
	switch {
	case c.hijacked:
	case next == reusable && !c.left && !s.hasWriteDeadline && c.server.outbox.take(c, s.out):
		s.out, result = s.out[:0], reusable
	case s.flush(t) == nil:
		result = next
	}
}

var epoch = time.Now()

// exchangeAll answers the requests that are at hand, and lets the loop turn if that takes long.
func (c *conn) exchangeAll(t *uv.Task, s *session) outcome {
	var last time.Duration // when the request before began, unless it was the first
	for s.hasRequest() {
		if next := s.exchange(t); next != reusable {
			return next
		}
		if !s.hasRequest() {
			break
		}
		now := time.Since(epoch)
		if last != 0 {
			c.pipelining.Spend(c.server.loop, now-last)
		}
		last = now
		if c.pipelining.Spent() {
			s.flushSoon()
			if c.pipelining.Pause(t) != nil {
				return aborted
			}
			last = time.Since(epoch)
		}
	}
	return reusable
}

// lingering is how long a finished connection waits for the client to close first.
const lingering = time.Second

// endSession leaves the connection idle, or closes it.
func (c *conn) endSession(s *session, result outcome) {
	c.session = nil
	c.forgetIfDone()
	if c.hijacked {
		return
	}
	c.stopWatchingClient()
	s.clearDeadlines()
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

package uvhttp

import (
	"context"
	"crypto/tls"
	"time"

	"github.com/go-libuv/libuv/internal/fair"
	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// A peer is one of a server's sockets, from when it is accepted until it is closed and its
// handler has returned. It is all that the server keeps of one that has been upgraded.
type peer struct {
	server     *Server
	place      queue.Element[*peer] // in the server's list, unless its Value is nil
	socket     *uvnet.Socket
	http       *conn // nil once a handler that took the socket has returned
	onShutdown module.Signal
}

// A conn is a peer that speaks HTTP. It has a task and buffers only while it has requests.
type conn struct {
	*peer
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
	p := &peer{server: s, socket: socket}
	c := &conn{peer: p, values: s.loop.Snapshot(), timeout: s.header}
	p.http, p.place.Value = c, p
	s.peers.Push(&p.place)
	socket.OnClose(p.onClose)
	if s.tls == nil {
		c.timer = look.After(s.loop, s.header, c.closeIfIdle)
	} else {
		c.timer = look.AfterSteps(s.loop, s.header, socket.Handle(), c.closeIfIdle)
	}
	c.timer.Unref()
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
			c.open(secure)
		}
	})
}

func (p *peer) onClose(error) {
	p.onShutdown.Clear()
	c := p.http
	if c != nil {
		c.closed = true
		c.leave()
		c.timer.Stop()
	}
	if c == nil || c.session == nil {
		p.forget()
	}
}

func (p *peer) onEnd() {
	if c := p.http; c != nil {
		c.leave()
		c.closeIfIdle()
	}
}

func (c *conn) open(socket *uvnet.Socket) {
	c.socket, c.tls, c.remote = socket, socket.TLS(), socket.RemoteAddr().String()
	c.ctx = c.server.contextAt(socket.LocalAddr())
	c.task, c.onTick = c.serve, c.flush
	socket.SetHalfOpen(true)
	socket.SetStallTimeout(c.server.stall)
	socket.OnDataBorrowed(c.receive)
	socket.OnEnd(c.onEnd)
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
	case c.server.closing && c.session != nil && c.session.head.active && c.socket.Buffered() == 0:
		c.socket.Close() // Shutdown does not wait for the rest of a head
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

package uvhttp

import (
	"time"

	"github.com/go-libuv/libuv/uv"
)

// A connection's task, which lasts as long as a session.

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
	if c.closed {
		c.forget()
	}
	if c.hijacked {
		c.http = nil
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

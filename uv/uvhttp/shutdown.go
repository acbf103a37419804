package uvhttp

import (
	"context"
	"net/http"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

// shutdownGrace is for a request that is on its way as the server shuts down, and for the
// client of an event stream to take more of what is left.
const shutdownGrace = 500 * time.Millisecond

// Shutdown stops listening, lets each handler finish, and closes its connection after
// the reply. An idle connection gets half a second for one last request. Hijacked
// ones are left alone.
//
// What would never finish by itself is told to: the listeners of [OnShutdown] are called, and
// the context of a GET ends if its reply is a text/event-stream, whose client will reconnect.
//
// The promise is fulfilled when no handler is running and no connection is left. If ctx ends
// first, Shutdown calls [Server.Close], and the promise is rejected with ctx's cause.
func (s *Server) Shutdown(ctx context.Context) *uv.Promise[struct{}] {
	const op = "uvhttp.Server.Shutdown"
	module.Own(s.loop, op)
	if ctx == nil {
		return uv.Rejected[struct{}](s.loop, uverr.Refuse(op, uverr.ErrNilContext))
	}
	promise, r := uv.WithResolvers[struct{}](s.loop)
	stop := s.loop.OnDone(ctx, func(cause error) {
		r.Reject(cause)
		s.Close()
	})
	s.onDrained = append(s.onDrained, func() {
		stop()
		r.Resolve(struct{}{})
	})
	if !s.closing {
		s.stopListening()
		for e := s.peers.First(); e != nil; e = e.Next() {
			e.Value.hurry()
		}
	}
	s.checkDrained()
	return promise
}

// Close stops listening and closes every connection now, but for hijacked ones. The
// contexts of their requests end. One with listeners of [OnShutdown] closes on the next
// tick, after those have been called.
func (s *Server) Close() {
	if module.OwnUnlessStopped(s.loop, "uvhttp.Server.Close") {
		s.stopListening()
		s.closed = true
		s.outbox.flush()
		for e := s.peers.First(); e != nil; e = e.Next() {
			e.Value.close()
		}
	}
}

func (s *Server) stopListening() {
	s.closing = true
	if s.listener != nil {
		s.listener.Close()
	}
}

func (p *peer) forget() {
	if p.place.Value != nil {
		p.server.peers.Remove(&p.place)
		p.place.Value = nil
		p.server.checkDrained()
	}
}

func (s *Server) checkDrained() {
	if s.peers.First() == nil {
		for _, fn := range s.onDrained {
			fn()
		}
		s.onDrained = nil
	}
}

// hurry tells a peer that the server is shutting down.
func (p *peer) hurry() {
	c := p.http
	if c == nil || c.current != nil {
		p.server.loop.NextTick(p.announceShutdown)
	}
	if c != nil && !c.over && !c.hijacked {
		c.closeAfter(min(c.timeout, shutdownGrace))
	}
}

func (p *peer) close() {
	if p.onShutdown.Len() == 0 {
		p.socket.Close()
		return
	}
	// Its listeners may hold something that they took for sent.
	p.server.loop.NextTick(p.announceShutdown)
	p.server.loop.NextTick(p.socket.Close)
}

func (p *peer) announceShutdown() {
	if c := p.http; c != nil && c.current != nil && !c.hijacked && c.current.isEventStream() {
		c.socket.SetStallTimeout(min(c.server.stall, shutdownGrace))
		c.current.wantsMore = false
		c.current.endContext()
	}
	p.onShutdown.Emit(struct{}{})
}

func (w *reply) isEventStream() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.isGet && w.head.status != 0 && w.head.isEventStream()
}

// OnShutdown is how a long-lived handler learns that it should finish. It calls fn once, on
// the loop, when [Server.Shutdown] or [Server.Close] begins, or on the next tick if that has
// happened.
//
// The listener lasts until the handler returns or, after [Upgrade], until the socket is
// closed. Any goroutine may call OnShutdown and remove.
func OnShutdown(r *http.Request, fn func()) (remove func()) {
	if fn == nil {
		panic(uverr.Refuse("uvhttp.OnShutdown", libuv.ErrNilCallback))
	}
	request, l := servedOf(r), LoopOf(r)
	if request == nil {
		return func() {}
	}
	off, err := module.Blocking(l, func(*uv.Task) (func(), error) { return request.onShutdown(fn), nil })
	if err != nil {
		return func() {} // the loop has stopped
	}
	return func() { module.Anywhere(l, off) }
}

func (w *reply) onShutdown(fn func()) (remove func()) {
	if w.conn.current != w && !w.conn.upgraded {
		return func() {}
	}
	p, values := w.conn.peer, w.loop.Snapshot()
	p.onShutdown.SetLimit(0)
	listener := p.onShutdown.Once(func(struct{}) { values.Run(fn) })
	if p.server.closing {
		w.loop.NextTick(p.announceShutdown)
	}
	return func() { p.onShutdown.Off(listener) }
}

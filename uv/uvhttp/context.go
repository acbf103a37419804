package uvhttp

import (
	"context"
	"net/http"
	"time"

	"github.com/go-libuv/libuv/uv"
)

// loopKey is the context key of a request's loop.
type loopKey struct{}

// LoopOf returns the loop that serves r, or nil if there is none. Any goroutine may call it.
func LoopOf(r *http.Request) *uv.Loop {
	l, _ := r.Context().Value(loopKey{}).(*uv.Loop)
	return l
}

// A requestContext is a reply as its request's context. It is [uv.Loop.WithCancel] of the
// connection's, but makes that only when somebody waits on it, which most handlers never do.
type requestContext reply

type cancelable struct {
	context.Context
	cancel context.CancelFunc
}

func (w *reply) endContext() {
	w.contextEnded.Store(true)
	if watched := w.watched.Load(); watched != nil {
		watched.cancel()
	}
}

func (c *requestContext) watch() *cancelable {
	if c.watched.Load() == nil {
		ctx, cancel := c.loop.WithCancel(c.conn.ctx)
		c.watched.CompareAndSwap(nil, &cancelable{ctx, cancel})
	}
	watched := c.watched.Load()
	if c.contextEnded.Load() && watched.Err() == nil {
		watched.cancel()
	}
	return watched
}

// LoopContext lets package uv wait for it without a channel.
func (c *requestContext) LoopContext() context.Context { return c.watch().Context }

func (*requestContext) Deadline() (deadline time.Time, ok bool) { return deadline, false }

func (c *requestContext) Done() <-chan struct{} { return c.watch().Done() }

func (c *requestContext) Err() error {
	if !c.contextEnded.Load() {
		return nil
	}
	return c.watch().Err()
}

// Value lets packages context and uv find the real one, so that a child needs no goroutine.
func (c *requestContext) Value(key any) any {
	if key == (servedKey{}) {
		return (*reply)(c)
	}
	if watched := c.watched.Load(); watched != nil {
		return watched.Value(key)
	}
	return c.conn.ctx.Value(key)
}

// String keeps package fmt from reading the reply's fields.
func (*requestContext) String() string { return "uvhttp request context" }

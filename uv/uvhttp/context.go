package uvhttp

import (
	"context"
	"sync/atomic"
)

// A requestContext is [context.WithCancel] that makes the real one only when somebody
// waits on it, which most handlers never do.
type requestContext struct {
	context.Context // which never ends
	reply           *reply
	ended           atomic.Bool
	watched         atomic.Pointer[cancelable]
}

type cancelable struct {
	context.Context
	cancel context.CancelFunc
}

func (c *requestContext) end() {
	c.ended.Store(true)
	if watched := c.watched.Load(); watched != nil {
		watched.cancel()
	}
}

func (c *requestContext) watch() *cancelable {
	if c.watched.Load() == nil {
		ctx, cancel := context.WithCancel(c.Context)
		c.watched.CompareAndSwap(nil, &cancelable{ctx, cancel})
	}
	watched := c.watched.Load()
	if c.ended.Load() {
		watched.cancel()
	}
	return watched
}

func (c *requestContext) Done() <-chan struct{} { return c.watch().Done() }

func (c *requestContext) Err() error {
	if !c.ended.Load() {
		return nil
	}
	return c.watch().Err()
}

// Value lets package context find the real one, so that a child needs no goroutine.
func (c *requestContext) Value(key any) any {
	if key == (replyKey{}) {
		return c.reply
	}
	if watched := c.watched.Load(); watched != nil {
		return watched.Value(key)
	}
	return c.Context.Value(key)
}

package uv

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/go-libuv/libuv/internal/queue"
)

// A loopContext is a context that tells its loop when it ends.
//
// Most are only waited for on the loop, and then cancelled, which needs no channel and no
// place among the parent's children. So a context of package context, which has those, is made
// only on demand. Until then, Err asks the parent.
type loopContext struct {
	parent context.Context
	inner  atomic.Pointer[innerContext] // set once: on demand, or when it ends

	loop    *Loop
	above   *loopContext // the nearest among its ancestors
	depth   int32        // how many are above
	foreign bool         // an ancestor can end without telling the loop

	groups   queue.List[*watchGroup] // that wait for it, or for a descendant
	ownGroup *watchGroup             // the one for itself, once there has been one

	timeout *timeout // nil if it has none
}

// A timeout is the part of a loopContext that only [Loop.WithTimeout] needs.
type timeout struct {
	deadline time.Time
	timer    *Timer
	cleanup  cleanup
}

// An innerContext is from package context, so that children and [context.Cause] find it.
type innerContext struct {
	context.Context
	cancel context.CancelCauseFunc
	expiry *expiry // nil unless it has a timeout
}

func newInnerContext(parent context.Context, t *timeout) *innerContext {
	inner := new(innerContext)
	if t != nil {
		inner.expiry = newExpiry(parent)
		parent = inner.expiry
	}
	inner.Context, inner.cancel = context.WithCancelCause(parent)
	return inner
}

func (inner *innerContext) end(cause error) {
	if cause == context.DeadlineExceeded { //nolint:errorlint // it is one of three values
		inner.expiry.end(cause)
	} else {
		inner.cancel(cause)
	}
}

// The inner contexts of all those that end before they need their own. They have no values.
var (
	endedByCancel  = endedInnerContext(context.Canceled)
	endedByTimeout = endedInnerContext(context.DeadlineExceeded)
	endedWithLoop  = endedInnerContext(ErrStopped)
)

func endedInnerContext(cause error) *innerContext {
	inner := newInnerContext(context.Background(), new(timeout))
	inner.end(cause)
	inner.expiry = nil
	return inner
}

// contextKey finds the nearest loopContext of one loop.
type contextKey struct{ loop *Loop }

func (l *Loop) contextAbove(ctx context.Context) *loopContext {
	c, _ := ctx.Value(contextKey{l}).(*loopContext)
	return c
}

// ownContext returns the context of the loop that ctx is, or nil. A module's context can stand
// for one, with a LoopContext method. Unlike comparing Done channels, this does not make one.
func (l *Loop) ownContext(ctx context.Context) *loopContext {
	if wrapper, ok := ctx.(interface{ LoopContext() context.Context }); ok {
		ctx = wrapper.LoopContext()
	}
	if c, ok := ctx.(*loopContext); ok && c.loop == l {
		return c
	}
	return nil
}

func (c *loopContext) init(parent context.Context, l *Loop) {
	c.loop, c.parent, c.above = l, parent, l.ownContext(parent)
	if c.above != nil {
		c.foreign = c.above.foreign
	} else {
		outlasts := l.outlasts(parent) // first, as a lazy context may become the loop's in Done
		c.above = l.contextAbove(parent)
		c.foreign = !outlasts && !c.above.announcesEndOf(parent)
	}
	if c.above != nil {
		c.depth = c.above.depth + 1
	}
}

// announcesEndOf reports whether ctx, which is c or a descendant, cannot end unless
// the loop is told. c may be nil.
func (c *loopContext) announcesEndOf(ctx context.Context) bool {
	return c != nil && !c.foreign && c.Done() == ctx.Done()
}

// currentInner returns the inner context, which has heard of any ancestor's end.
func (c *loopContext) currentInner() *innerContext {
	if c.inner.Load() == nil {
		inner := newInnerContext(c.parent, c.timeout)
		if !c.inner.CompareAndSwap(nil, inner) {
			inner.cancel(nil)
		}
	}
	c.catchUp()
	return c.inner.Load()
}

// catchUp passes an ancestor's end down through the timeouts at or above c, which
// would otherwise hear of it only from a goroutine. c may be nil.
func (c *loopContext) catchUp() {
	if c == nil {
		return
	}
	c.above.catchUp()
	if inner := c.inner.Load(); inner != nil && inner.expiry != nil {
		inner.expiry.followParent()
	}
}

// needsNoInner reports whether c has not ended, and nobody has asked for its channel.
func (c *loopContext) needsNoInner() bool { return c.inner.Load() == nil && c.parent.Err() == nil }

func (c *loopContext) Done() <-chan struct{} { return c.currentInner().Done() }

func (c *loopContext) Err() error {
	if c.needsNoInner() {
		return nil
	}
	return c.currentInner().Err()
}

func (c *loopContext) Deadline() (time.Time, bool) {
	if c.timeout == nil {
		return c.parent.Deadline()
	}
	return c.timeout.deadline, true
}

func (c *loopContext) Value(key any) any {
	if key == (contextKey{c.loop}) {
		return c
	}
	switch inner := c.inner.Load(); inner {
	case nil:
	case endedByCancel, endedByTimeout, endedWithLoop:
		if itself := inner.Value(key); itself != nil {
			return itself
		}
	default:
		return inner.Value(key)
	}
	return c.parent.Value(key)
}

func (c *loopContext) String() string { return "uv context" }

// end gives c the error and the cause of ended, unless it has ended already.
func (c *loopContext) end(ended *innerContext) {
	if c.needsNoInner() && c.inner.CompareAndSwap(nil, ended) {
		return
	}
	if inner := c.currentInner(); inner.Err() == nil {
		inner.end(context.Cause(ended))
	}
}

func (c *loopContext) cancel() {
	c.end(endedByCancel)
	if c.loop.IsCurrent() {
		c.wake()
	} else {
		c.loop.post(c.wake)
	}
}

func (c *loopContext) expire() {
	c.end(endedByTimeout)
	c.wake()
}

// A contextCleanup is a context as the job that ends it with its loop.
type contextCleanup loopContext

func (c *contextCleanup) run() { (*loopContext)(c).end(endedWithLoop) }

// wake follows c's end, on the loop.
func (c *loopContext) wake() {
	if c.timeout != nil {
		c.timeout.timer.Stop()
		c.loop.removeCleanup(&c.timeout.cleanup)
	}
	if c.groups.First() != nil {
		wakeGroups(c.appendEndedGroups(make([]*watchGroup, 0, 4)))
	}
}

func (c *loopContext) appendEndedGroups(ended []*watchGroup) []*watchGroup {
	for e := c.groups.First(); e != nil; e = e.Next() {
		if e.Value.ended() { // not so behind context.WithoutCancel
			ended = append(ended, e.Value)
		}
	}
	return ended
}

package uv

import (
	"context"
	"time"

	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/internal/uverr"
)

// WithCancel is [context.WithCancel] with the timing of an AbortController: a cancel
// on the loop wakes those who wait for the context as microtasks, in the order that
// they began to wait. That holds for the contexts derived from it too. A cancel from
// another goroutine wakes them in the next poll phase.
//
// Everywhere else it is an ordinary context. Any goroutine may call WithCancel.
func (l *Loop) WithCancel(parent context.Context) (context.Context, context.CancelFunc) {
	const op = "uv.WithCancel"
	insist(l.made(), op, errZeroLoop)
	insist(parent != nil, op, uverr.ErrNilContext)
	c := l.newContext(parent)
	c.Context, c.cancelInner = context.WithCancelCause(parent)
	return c, c.cancel
}

// WithTimeout is [Loop.WithCancel] with a timeout on the loop's clock, as in
// AbortSignal.timeout: it takes its place among the loop's timers, virtual time moves
// it, and it does not keep the loop alive. If the loop ends first, so does the
// context, with [ErrStopped] as its cause.
//
// Call WithTimeout on the loop, and cancel on any goroutine.
func (l *Loop) WithTimeout(parent context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	const op = "uv.WithTimeout"
	l.own(op)
	insist(parent != nil, op, uverr.ErrNilContext)
	c := l.newContext(parent)
	c.expiry = newExpiry(parent, d)
	c.Context, c.cancelInner = context.WithCancelCause(c.expiry)
	c.catchUp()
	if d <= 0 {
		c.expiry.end(context.DeadlineExceeded)
	}
	if c.Err() != nil {
		return c, c.cancel
	}
	c.timer = l.SetTimeout(d, func() {
		c.catchUp()
		c.expiry.end(context.DeadlineExceeded)
		c.wake()
	})
	c.timer.Unref()
	c.timer.scope = &l.emptyScope
	c.forget = l.AddCleanup(func() { c.cancelInner(ErrStopped) })
	return c, c.cancel
}

// Wait is <-ctx.Done() for a task: it suspends t until ctx ends, and returns the
// cause. The loop stays alive meanwhile, unless ctx is [Loop.Context] or can never end.
//
// If ctx ends with the loop, Wait still returns, after the exit hooks. The task can
// tidy up then, and is unwound if it awaits again.
func (t *Task) Wait(ctx context.Context) error {
	if err := t.checkWait(ctx, "uv.Task.Wait"); err != nil {
		return err
	}
	w := &waiter{atLoopEnd: func() bool { return ctx.Err() != nil }}
	w.begin(ctx, t)
	_ = w.wait() // nothing but ctx wakes it
	return context.Cause(ctx)
}

// A loopContext is a context that tells its loop when it ends.
type loopContext struct {
	context.Context // from package context, so that children find it
	cancelInner     context.CancelCauseFunc

	loop    *Loop
	above   *loopContext // the nearest among its ancestors
	depth   int          // how many are above
	foreign bool         // an ancestor can end without telling the loop

	groups queue.List[*watchGroup] // that wait for it, or for a descendant

	// Only with a timeout.
	expiry *expiry
	timer  *Timer
	forget func() // its clean-up
}

// contextKey finds the nearest loopContext of one loop.
type contextKey struct{ loop *Loop }

func (l *Loop) contextAbove(ctx context.Context) *loopContext {
	c, _ := ctx.Value(contextKey{l}).(*loopContext)
	return c
}

func (l *Loop) newContext(parent context.Context) *loopContext {
	outlasts := l.outlasts(parent) // first, as a lazy context may become the loop's in Done
	c := &loopContext{loop: l, above: l.contextAbove(parent)}
	c.foreign = !outlasts && !c.above.announcesEndOf(parent)
	if c.above != nil {
		c.depth = c.above.depth + 1
	}
	return c
}

// announcesEndOf reports whether ctx, which is c or a descendant, cannot end unless
// the loop is told. c may be nil.
func (c *loopContext) announcesEndOf(ctx context.Context) bool {
	return c != nil && !c.foreign && c.Context.Done() == ctx.Done()
}

func (c *loopContext) Value(key any) any {
	if key == (contextKey{c.loop}) {
		return c
	}
	return c.Context.Value(key)
}

func (c *loopContext) Done() <-chan struct{} {
	c.catchUp()
	return c.Context.Done()
}

func (c *loopContext) Err() error {
	c.catchUp()
	return c.Context.Err()
}

func (c *loopContext) String() string { return "uv context" }

// catchUp passes an ancestor's end down through the timeouts at or above c, which
// would otherwise hear of it only from a goroutine. c may be nil.
func (c *loopContext) catchUp() {
	if c == nil {
		return
	}
	c.above.catchUp()
	if c.expiry != nil {
		c.expiry.followParent()
	}
}

func (c *loopContext) cancel() {
	c.catchUp()
	c.cancelInner(nil)
	if c.loop.IsCurrent() {
		c.wake()
	} else {
		c.loop.post(c.wake)
	}
}

// wake follows c's end, on the loop.
func (c *loopContext) wake() {
	if c.timer != nil {
		c.timer.Stop()
		c.forget()
	}
	wakeGroups(c.appendEndedGroups(nil))
}

func (c *loopContext) appendEndedGroups(ended []*watchGroup) []*watchGroup {
	for e := c.groups.First(); e != nil; e = e.Next() {
		if e.Value.ended() { // not so behind context.WithoutCancel
			ended = append(ended, e.Value)
		}
	}
	return ended
}

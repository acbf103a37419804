package uv

import (
	"context"
	"time"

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
	c := new(loopContext)
	c.init(parent, l)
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
	both := new(struct { // in one allocation
		loopContext
		timeout
	})
	c, t := &both.loopContext, &both.timeout
	c.init(parent, l)
	c.timeout, t.deadline = t, time.Now().Add(d)
	if deadline, ok := parent.Deadline(); ok && deadline.Before(t.deadline) {
		t.deadline = deadline
	}
	if d <= 0 {
		c.end(endedByTimeout)
	}
	if c.Err() == nil {
		t.timer = l.SetTimeout(d, c.expire)
		t.timer.Unref()
		t.timer.scope = &l.emptyScope
		l.addCleanup(&t.cleanup, (*contextCleanup)(c))
	}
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

package uv

import (
	"context"
	"sync/atomic"

	"github.com/petermattis/goid"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/queue"
)

// A Loop is a running event loop. [Run] and [Start] make one.
type Loop struct {
	core *core.Loop
	rule CheckpointRule

	// stopped ends every queue at its next callback. Any goroutine may set it.
	stopped atomic.Bool
	// careful says that the loop is stopped or observed, so that the fastest
	// queues have one flag to test.
	careful atomic.Bool

	ticks      queue.Queue[func()]
	microtasks queue.Queue[job]

	// Shared by the promises that have no link.
	pendingTies, fulfilledTies ties

	observation

	deciding   *promise // whose handler is running, and takes its panic
	chain      chain
	rejections rejections
	immediates immediates
	timers     timers
	tasks      tasks
	hooks      hooks
	native     native
	life       life
	inbox      inbox
}

// Raw returns the libuv loop underneath, for use with packages handles and
// reqs. A checkpoint follows their callbacks too, their panics are uncaught
// panics, and whatever is open when the loop ends is closed.
func (l *Loop) Raw() *libuv.Loop { return (*libuv.Loop)(l.core) }

// Context returns a context that ends when the loop stops. Any goroutine may
// call it.
func (l *Loop) Context() context.Context {
	insist(l.core != nil, "uv.Context", errZeroLoop)
	return l.life.ctx
}

// own panics unless the caller is on the loop.
func (l *Loop) own(op string) {
	if !l.core.Knows(goid.Get()) {
		l.confirmOwner(op)
	}
}

func (l *Loop) confirmOwner(op string) {
	if err := l.checkOwner(op); err != nil {
		panic(err)
	}
}

func (l *Loop) checkOwner(op string) error {
	switch {
	case l.core.Owned():
		return nil
	case l.core == nil:
		return core.Refuse(op, errZeroLoop)
	case l.ended():
		return core.Refuse(op, ErrStopped)
	default:
		return core.Refuse(op, ErrWrongGoroutine)
	}
}

// accept is own for a call that takes a callback.
func (l *Loop) accept(op string, hasCallback bool) {
	if !l.core.Knows(goid.Get()) || !hasCallback {
		l.confirmCall(op, hasCallback)
	}
}

func (l *Loop) confirmCall(op string, hasCallback bool) {
	l.confirmOwner(op)
	insist(hasCallback, op, libuv.ErrNilCallback)
}

// ownUnlessEnded is own for a call that tidies up, and so has nothing to do
// once the loop has ended.
func (l *Loop) ownUnlessEnded(op string) (owned bool) {
	if l.core.Knows(goid.Get()) {
		return true
	}
	if l.ended() {
		return false
	}
	l.confirmOwner(op)
	return true
}

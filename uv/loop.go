package uv

import (
	"context"
	"sync/atomic"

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

	scope       *scope // of the code that is running
	emptyScope  scope
	scopedTicks scopedTicks
	// plainTicks is the empty scope while ticks have a queue of their own and are not
	// dropped, and otherwise nil. It leaves NextTick one test to make.
	plainTicks *scope

	// Shared by the promises that have no link.
	pendingRecord, fulfilledRecord record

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
	watches    watches
	channels   channels
	watchdog   watchdog
	inbox      inbox
}

// Raw returns the libuv loop underneath, for use with packages handles and
// reqs. A checkpoint follows their callbacks too, their panics are uncaught
// panics, and whatever is open when the loop ends is closed.
func (l *Loop) Raw() *libuv.Loop { return (*libuv.Loop)(l.core) }

// Context returns a context that ends when the loop stops. Waiting for it does
// not keep the loop alive. Any goroutine may call it.
func (l *Loop) Context() context.Context {
	insist(l.made(), "uv.Context", errZeroLoop)
	return l.life.ctx
}

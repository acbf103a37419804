package uv

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/internal/uverr"
)

// life is a loop's way from start to end.
type life struct {
	stage  stage
	parent context.Context
	ctx    context.Context
	cancel context.CancelCauseFunc
	done   chan struct{}
	setUps []func(*Loop) error

	cleanups queue.List[job]

	mu  sync.Mutex
	err error
}

type stage uint8

const (
	running stage = iota
	exiting       // exit hooks have begun; ticks are dropped
	closing       // tasks are unwound and handles closed
)

// Run makes a loop and runs main on it, as Node runs a CommonJS script. It
// returns nil once nothing keeps the loop alive, or after [Loop.Stop].
// Otherwise it returns the [*PanicError] or [*Rejection] that nobody handled,
// or the cause that ended the context given to [WithContext].
//
// However the loop ends, accepted posts and exit hooks run, suspended tasks
// are unwound, queued jobs are cancelled, running ones are waited for, and
// handles are closed. That also holds if a callback calls [runtime.Goexit],
// which then goes on to end the calling goroutine.
//
// Inside a callback of any loop, Run returns [libuv.ErrRunning]: use [Start].
func Run(main func(l *Loop), opts ...Option) error {
	const op = "uv.Run"
	if main == nil {
		return uverr.Refuse(op, libuv.ErrNilCallback)
	}
	l, err := newLoop(op, opts)
	if err != nil {
		return err
	}
	l.run(main)
	return l.err()
}

// Start makes a loop on a goroutine of its own, which stays alive until
// [Loop.Stop]. Reach it with [Call] and [Loop.Post].
func Start(opts ...Option) (*Loop, error) {
	started := make(chan Result[*Loop])
	go func() {
		l, err := newLoop("uv.Start", opts)
		started <- Result[*Loop]{l, err}
		if err == nil {
			l.run(func(l *Loop) { l.hold(probe.Started, 0) })
		}
	}()
	result := <-started
	return result.Value, result.Err
}

// Stop ends the loop after the current callback, tick or microtask, and drops
// the others. Any goroutine may call it, any number of times. It does not wait.
func (l *Loop) Stop() {
	insist(l.made(), "uv.Stop", errZeroLoop)
	l.end(nil, false)
}

// Fail is [Loop.Stop] with an error for [Run] and [Loop.Wait] to return. If the
// loop is ending already, err is joined to any earlier one. Once it has ended,
// Fail does nothing.
func (l *Loop) Fail(err error) {
	insist(l.made(), "uv.Fail", errZeroLoop)
	if !l.ended() {
		l.end(err, err != nil)
	}
}

// Stopped reports whether the loop has been told to end. libuv may still finish
// a batch of callbacks then, and calls more as it closes its handles; a module
// should pass none of those on. Any goroutine may call it.
func (l *Loop) Stopped() bool { return l.stopped.Load() }

// Wait waits for the loop to end, and returns what [Run] would. Any goroutine
// may call it but the loop's own.
func (l *Loop) Wait() error {
	switch {
	case !l.made():
		return uverr.Refuse("uv.Wait", errZeroLoop)
	case l.core.Owned():
		return uverr.Refuse("uv.Wait", ErrDeadlock)
	}
	<-l.life.done
	return l.err()
}

// newLoop returns a loop that belongs to the calling goroutine.
func newLoop(op string, opts []Option) (*Loop, error) {
	config, err := configure(opts)
	if err != nil {
		return nil, uverr.Refuse(op, err)
	}
	if inSynctestBubble() {
		return nil, uverr.Refuse(op, ErrSynctest)
	}
	if config.parent.Err() != nil {
		return nil, context.Cause(config.parent)
	}
	raw, err := libuv.NewLoop()
	if err != nil {
		return nil, err
	}
	l := &Loop{core: (*core.Loop)(raw), rule: config.rule}
	if err := l.core.Acquire(op); err != nil {
		return nil, errors.Join(err, raw.Close())
	}
	if err := l.openHandles(); err != nil {
		l.core.CloseAll()
		l.core.Release()
		return nil, errors.Join(err, raw.Close())
	}
	l.pendingRecord = record{loop: l, state: pending, shared: true}
	l.fulfilledRecord = record{loop: l, state: fulfilled, shared: true}
	l.emptyScope.loop, l.scope = l, &l.emptyScope
	l.scopedTicks.runNext = l.runScopedTick
	if l.rule != Browser {
		l.plainTicks = &l.emptyScope
	}
	l.timers.init()
	l.life.parent, l.life.done, l.life.setUps = config.parent, make(chan struct{}), config.setUps
	// Detached, so that the loop has stopped before any job sees its end.
	l.life.ctx, l.life.cancel = context.WithCancelCause(context.WithoutCancel(config.parent))
	l.core.SetHost((*host)(l))
	return l, nil
}

func (l *Loop) run(main func(*Loop)) {
	defer l.release()
	defer context.AfterFunc(l.life.parent, l.heedContext)()

	l.invoke(func() {
		for _, setUp := range l.life.setUps {
			if err := setUp(l); err != nil {
				l.Fail(err)
				return
			}
		}
		if l.observed {
			l.announce(probe.Callback{Code: probe.CodeOf(main)})
		}
		// Unlike a callback, a script that throws keeps its checkpoint.
		if l.runMacrotask(func() { main(l) }) || l.rule != Node10 {
			l.checkpoint()
		}
	})
	for revived := true; revived; {
		l.runUntilIdle()
		if !l.stopped.Load() {
			l.invoke(func() { l.runHooks(probe.BeforeExitPhase, l.emitBeforeExit) })
		}
		revived = l.alive() || l.revivedByLastPosts()
	}
	l.invoke(l.shutDown)
	l.core.CloseAll()
}

// runUntilIdle turns the loop until nothing keeps it alive. Posts that arrive
// by then get one chance to revive it.
func (l *Loop) runUntilIdle() {
	for again := !l.stopped.Load(); again; again = l.alive() {
		l.turn()
		if !l.alive() { // or else they belong to the next turn
			l.invoke(func() { l.runPosts(probe.PollPhase) })
		}
	}
}

func (l *Loop) alive() bool { return !l.stopped.Load() && l.Raw().Alive() }

// invoke runs fn at the depth of a callback, where tasks can be resumed.
func (l *Loop) invoke(fn func()) {
	l.enterCallback()
	l.core.Invoke(fn)
	l.leaveCallback()
}

func (l *Loop) ended() bool { return isClosed(l.life.done) }

func (l *Loop) heedContext() {
	if l.life.parent.Err() != nil {
		l.end(context.Cause(l.life.parent), false)
	}
}

func (l *Loop) end(err error, evenIfStopped bool) {
	l.life.mu.Lock()
	defer l.life.mu.Unlock()
	switch {
	case !l.stopped.Load():
		l.life.err = err
		l.inbox.close()
		l.stopped.Store(true)
		l.careful.Store(true)
		l.life.cancel(cmp.Or(err, ErrStopped))
		l.wake()
	case evenIfStopped && l.life.err == nil:
		l.life.err = err
	case evenIfStopped:
		l.life.err = errors.Join(l.life.err, err)
	}
}

func (l *Loop) err() error {
	l.life.mu.Lock()
	defer l.life.mu.Unlock()
	return l.life.err
}

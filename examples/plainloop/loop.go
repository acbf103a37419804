// Package plainloop is a small event loop in pure Go with Node's order. It is
// the worked example for authors of loops: it follows docs/order.md line by
// line, prefers plain code to fast code, and passes all of package looptest.
//
// To be short, it implements looptest's interfaces itself. A real loop keeps its
// own API, and has an adapter in its tests.
package plainloop

import (
	"context"
	"time"

	"github.com/go-libuv/libuv/uv/looptest"
)

// A loop belongs to the goroutine that called [Run]. Others reach it through
// its inbox.
type loop struct {
	ctx   context.Context
	began time.Time
	inbox inbox

	ticks, microtasks []func()
	immediates        []*immediate
	closing           []func()
	timerLists        map[int64]*timerList // by delay
	timerListOrder    int                  // counts the times that a list got its place

	// These keep the loop alive, as closing does.
	refTimers, refImmediates, requests, holds int

	local *string // the value of the running callback, or nil

	beforeExit, exit []func()
	exited           bool // by Exit, or by an error that had no handler
	exiting          bool // the exit hooks have begun
	exitCode         int

	rejected, handledLate []*promise // to report at the next checkpoint
	tasks                 []func()   // each ends a task's coroutine

	onUncaught, onUnhandled, onHandledLate func(looptest.Reason)
}

// Run is a [looptest.Runner]. It calls main on a new loop, and returns when
// nothing keeps that alive or ctx ends.
func Run(ctx context.Context, main func(looptest.Loop)) error {
	l := &loop{ctx: ctx, began: time.Now(), inbox: newInbox(), timerLists: map[int64]*timerList{}}
	defer l.endTasks()

	l.try(func() { main(l) })
	l.checkpoint()
	for {
		if l.alive() {
			l.runUntilIdle()
		}
		l.runBeforeExit()
		if !l.alive() {
			break
		}
	}
	l.runExit()
	return ctx.Err()
}

func (l *loop) runUntilIdle() {
	l.runTimers() // those that are due already
	for {
		l.poll()
		l.runImmediates()
		l.runCloses()
		l.runTimers() // at the end of a turn
		if !l.alive() {
			return
		}
	}
}

func (l *loop) alive() bool {
	if l.stopped() {
		return false
	}
	return l.refTimers > 0 || l.refImmediates > 0 || l.requests > 0 || l.holds > 0 || len(l.closing) > 0
}

func (l *loop) stopped() bool { return l.exited || l.ctx.Err() != nil }

// try calls fn, and reports whether it returned. If it threw, the handler for
// uncaught errors has run.
func (l *loop) try(fn func()) (returned bool) {
	if l.stopped() { // nothing more may run
		return false
	}
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case looptest.Reason:
			l.report(l.onUncaught, thrown)
			l.SetImmediate(func() {}) // so that a checkpoint follows
		default:
			panic(thrown)
		}
	}()
	fn()
	return true
}

// callback runs fn and, unless it threw, a checkpoint.
func (l *loop) callback(fn func()) (returned bool) {
	returned = l.try(fn)
	if returned {
		l.checkpoint()
	}
	return returned
}

func (l *loop) OnUncaught(fn func(looptest.Reason)) { l.onUncaught = fn }

// report passes an error to its handler. Without one, the error is fatal.
func (l *loop) report(handler func(looptest.Reason), reason looptest.Reason) {
	if handler != nil {
		handler(reason)
		return
	}
	l.exitCode = 1
	l.Exit()
}

// shift removes the first element of a queue, and returns it.
func shift[T any](queue *[]T) T {
	first := (*queue)[0]
	*queue = (*queue)[1:]
	return first
}

// take empties a queue, and returns what it held.
func take[T any](queue *[]T) []T {
	all := *queue
	*queue = nil
	return all
}

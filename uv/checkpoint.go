package uv

import (
	"github.com/petermattis/goid"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/probe"
)

// A job is a microtask.
type job interface{ run() }

type funcJob func()

func (fn funcJob) run() { fn() }

// NextTick is process.nextTick: fn runs when the current callback has
// returned, before any microtask. Once exit hooks have begun, it is dropped.
func (l *Loop) NextTick(fn func()) {
	if !l.core.Knows(goid.Get()) || fn == nil { // accept, inlined by hand
		l.confirmCall("uv.NextTick", fn != nil)
	}
	switch {
	case l.scope == l.plainTicks:
		l.ticks.Push(fn)
	case l.rule == Browser:
		l.microtasks.Push(l.inScope(funcJob(fn)))
	case l.life.stage == running:
		l.pushScopedTick(fn)
	}
}

// QueueMicrotask is queueMicrotask: fn runs after the ticks, in one queue with
// promise handlers and resumed tasks.
func (l *Loop) QueueMicrotask(fn func()) {
	if !l.core.Knows(goid.Get()) || fn == nil { // accept, inlined by hand
		l.confirmCall("uv.QueueMicrotask", fn != nil)
	}
	l.microtasks.Push(l.inScope(funcJob(fn)))
}

// callback runs fn and its checkpoint.
func (l *Loop) callback(fn func()) {
	if l.runMacrotask(fn) {
		l.checkpoint()
	}
}

// runMacrotask runs fn and reports whether a checkpoint is owed.
func (l *Loop) runMacrotask(fn func()) (checkpointOwed bool) {
	var failure *PanicError
	core.TryInto(&failure, fn)
	return l.afterMacrotask(failure)
}

// afterMacrotask takes a callback's panic, if any. Node skips the checkpoint
// after a callback that throws.
func (l *Loop) afterMacrotask(failure *PanicError) (checkpointOwed bool) {
	if failure == nil {
		return true
	}
	l.uncaught(failure)
	return l.rule == Browser
}

// attempt runs fn and reports whether it returned. A panic is uncaught.
func (l *Loop) attempt(fn func()) (returned bool) {
	var failure *PanicError
	core.TryInto(&failure, fn)
	if failure != nil {
		l.uncaught(failure)
	}
	return failure == nil
}

// checkpoint runs ticks and microtasks and reports rejections, until none of
// them is left. As in Node, a panic outside a microtask cuts it short, and then
// it returns false.
func (l *Loop) checkpoint() (completed bool) {
	if !l.hasCheckpointWork() {
		return true
	}
	completed = l.drain()
	l.draining = 0
	return completed
}

// hasCheckpointWork lets the hottest callers skip the call.
func (l *Loop) hasCheckpointWork() bool {
	return l.ticks.Len()|l.microtasks.Len()|l.rejections.len() != 0
}

func (l *Loop) drain() (completed bool) {
	for l.hasCheckpointWork() && !l.stopped.Load() {
		if l.ticks.Len() > 0 && !l.attempt(l.runTicks) {
			return false
		}
		for l.microtasks.Len() > 0 && !l.stopped.Load() {
			l.draining, l.scope = probe.MicrotaskQueue, &l.emptyScope
			var failure *PanicError
			core.TryInto(&failure, l.runMicrotasks)
			if failure != nil {
				l.microtaskPanicked(failure)
			}
		}
		if l.ticks.Len() == 0 && l.rejections.len() > 0 && !l.attempt(l.reportRejections) {
			return false
		}
	}
	return true
}

func (l *Loop) runTicks() {
	l.draining, l.scope = probe.TickQueue, &l.emptyScope
	for l.ticks.Len() > 0 {
		if l.careful.Load() {
			l.runTicksCarefully()
			return
		}
		l.ticks.Pop()()
	}
}

func (l *Loop) runTicksCarefully() {
	for l.ticks.Len() > 0 && !l.stopped.Load() {
		tick := l.ticks.Pop()
		l.begin(l.scopedTicks.behind(tick), nil)
		tick()
	}
}

func (l *Loop) runMicrotasks() {
	for l.microtasks.Len() > 0 {
		if l.careful.Load() {
			l.runMicrotasksCarefully()
			return
		}
		switch next := l.microtasks.Pop().(type) {
		case funcJob: // spares a second indirect call
			next()
		default:
			next.run()
		}
	}
}

func (l *Loop) runMicrotasksCarefully() {
	for l.microtasks.Len() > 0 && !l.stopped.Load() {
		next := l.microtasks.Pop()
		l.announce(probe.Callback{Code: codeOf(next)})
		next.run()
	}
}

// microtaskPanicked spares each promise handler a deferred call of its own.
func (l *Loop) microtaskPanicked(failure *PanicError) {
	p := l.deciding
	l.deciding = nil
	if p != nil {
		p.fail(failure, 0)
	} else {
		l.uncaught(failure)
	}
}

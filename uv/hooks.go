package uv

import (
	"errors"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/uv/events"
)

type hooks struct {
	beforeExit         events.Emitter[struct{}]
	exit, uncaught     events.Emitter[error]
	unhandled, handled events.Emitter[*Rejection]
}

// OnBeforeExit adds a hook that runs whenever nothing is left to keep the loop
// alive. If the hooks schedule more than ticks and microtasks, the loop goes
// on. They do not run after [Loop.Stop] or an error.
//
// Hooks of every kind run in the order that they were added, until remove is
// called. Adding or removing one does not affect an event under way.
func (l *Loop) OnBeforeExit(fn func()) (remove func()) {
	l.accept("uv.OnBeforeExit", fn != nil)
	return addHook(l, &l.hooks.beforeExit, func(struct{}) { fn() })
}

// OnExit adds a hook that runs once as the loop ends, however it ends, with the
// error that [Run] is about to return. Nothing that it schedules runs, except
// microtasks if the loop ran out of work.
func (l *Loop) OnExit(fn func(err error)) (remove func()) {
	l.accept("uv.OnExit", fn != nil)
	return addHook(l, &l.hooks.exit, fn)
}

// OnUncaught adds a handler for errors that would end the loop, which then
// goes on. err is the [*PanicError] of a callback, or a [*Rejection] if there is
// no [Loop.OnUnhandledRejection] handler. A panic in the handler ends the loop.
func (l *Loop) OnUncaught(fn func(err error)) (remove func()) {
	l.accept("uv.OnUncaught", fn != nil)
	return addHook(l, &l.hooks.uncaught, fn)
}

// OnUnhandledRejection adds a handler for promises that are rejected and still
// have no handler at the end of a checkpoint.
func (l *Loop) OnUnhandledRejection(fn func(*Rejection)) (remove func()) {
	l.accept("uv.OnUnhandledRejection", fn != nil)
	return addHook(l, &l.hooks.unhandled, fn)
}

// OnRejectionHandled adds a hook for promises that gain a handler after they
// were reported as unhandled. It gets the same [*Rejection] as that report.
func (l *Loop) OnRejectionHandled(fn func(*Rejection)) (remove func()) {
	l.accept("uv.OnRejectionHandled", fn != nil)
	return addHook(l, &l.hooks.handled, fn)
}

func (l *Loop) emitBeforeExit() { l.hooks.beforeExit.Emit(struct{}{}) }

func (l *Loop) emitExit() { l.hooks.exit.Emit(l.err()) }

func (l *Loop) uncaught(err error) {
	var handled bool
	failure := core.Try(func() { handled = deliverPanic(err) || l.hooks.uncaught.Emit(err) })
	switch {
	case failure != nil:
		l.Fail(errors.Join(err, failure))
	case !handled:
		l.Fail(err)
	default:
		// As in Node, this brings on a checkpoint in place of the skipped one.
		l.SetImmediate(func() {})
	}
}

func addHook[T any](l *Loop, hook *events.Emitter[T], fn func(T)) (remove func()) {
	hook.SetLimit(0) // every library on the loop may have its own
	listener := hook.On(fn)
	return func() {
		if l.ownUnlessStopped("remove a hook") {
			hook.Off(listener)
		}
	}
}

package uv

import (
	"errors"
	"slices"

	"github.com/go-libuv/libuv/internal/core"
)

type hooks struct {
	beforeExit         listeners[struct{}]
	exit, uncaught     listeners[error]
	unhandled, handled listeners[*Rejection]
}

// OnBeforeExit adds a hook that runs whenever nothing is left to keep the loop
// alive. If the hooks schedule more than ticks and microtasks, the loop goes
// on. They do not run after [Loop.Stop] or an error.
//
// Hooks of every kind run in the order that they were added, until remove is
// called. Adding or removing one does not affect an event under way.
func (l *Loop) OnBeforeExit(fn func()) (remove func()) {
	l.accept("uv.OnBeforeExit", fn != nil)
	return l.hooks.beforeExit.add(l, func(struct{}) { fn() })
}

// OnExit adds a hook that runs once as the loop ends, however it ends, with the
// error that [Run] is about to return. Nothing that it schedules runs, except
// microtasks if the loop ran out of work.
func (l *Loop) OnExit(fn func(err error)) (remove func()) {
	l.accept("uv.OnExit", fn != nil)
	return l.hooks.exit.add(l, fn)
}

// OnUncaught adds a handler for errors that would end the loop, which then
// goes on. err is the [*PanicError] of a callback, or a [*Rejection] if there is
// no [Loop.OnUnhandledRejection] handler. A panic in the handler ends the loop.
func (l *Loop) OnUncaught(fn func(err error)) (remove func()) {
	l.accept("uv.OnUncaught", fn != nil)
	return l.hooks.uncaught.add(l, fn)
}

// OnUnhandledRejection adds a handler for promises that are rejected and still
// have no handler at the end of a checkpoint.
func (l *Loop) OnUnhandledRejection(fn func(*Rejection)) (remove func()) {
	l.accept("uv.OnUnhandledRejection", fn != nil)
	return l.hooks.unhandled.add(l, fn)
}

// OnRejectionHandled adds a hook for promises that gain a handler after they
// were reported as unhandled. It gets the same [*Rejection] as that report.
func (l *Loop) OnRejectionHandled(fn func(*Rejection)) (remove func()) {
	l.accept("uv.OnRejectionHandled", fn != nil)
	return l.hooks.handled.add(l, fn)
}

func (l *Loop) emitBeforeExit() { l.hooks.beforeExit.emit(struct{}{}) }

func (l *Loop) emitExit() { l.hooks.exit.emit(l.err()) }

func (l *Loop) uncaught(err error) {
	var handled bool
	switch failure := core.Try(func() { handled = l.hooks.uncaught.emit(err) }); {
	case failure != nil:
		l.fail(errors.Join(err, failure))
	case !handled:
		l.fail(err)
	default:
		// As in Node, this brings on a checkpoint in place of the skipped one.
		l.SetImmediate(func() {})
	}
}

// listeners never changes an element in place, so emit needs no copy.
type listeners[T any] []*func(T)

func (s *listeners[T]) add(l *Loop, fn func(T)) (remove func()) {
	*s = append(*s, &fn)
	return func() {
		if l.ownUnlessEnded("remove a hook") {
			if i := slices.Index(*s, &fn); i >= 0 {
				*s = slices.Concat((*s)[:i], (*s)[i+1:])
			}
		}
	}
}

func (s *listeners[T]) emit(event T) (heard bool) {
	for _, fn := range *s {
		(*fn)(event)
		heard = true
	}
	return heard
}

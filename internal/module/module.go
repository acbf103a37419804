// Package module is the shorthand that the packages under uv share: forms of the
// owner check that panic, one way to offer an event, and ways onto the loop.
package module

import (
	"context"
	"errors"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
)

// Own is [uv.Loop.Check] for a call that returns no error, and so panics.
func Own(l *uv.Loop, op string) {
	if err := l.Check(op); err != nil {
		panic(err)
	}
}

// OwnUnlessStopped is [Own] for a call that tidies up, and so has nothing to do
// once the loop has gone.
func OwnUnlessStopped(l *uv.Loop, op string) (owned bool) {
	err := l.Check(op)
	if err != nil && !errors.Is(err, uv.ErrStopped) {
		panic(err)
	}
	return err == nil
}

// Accept is [Own] for a call that takes a callback.
func Accept(l *uv.Loop, op string, hasCallback bool) {
	Own(l, op)
	if !hasCallback {
		panic(uverr.Refuse(op, libuv.ErrNilCallback))
	}
}

// Listen is the body of an On method.
func Listen[T any](l *uv.Loop, op string, event *events.Emitter[T], fn func(T)) (remove func()) {
	Accept(l, op, fn != nil)
	listener := event.On(fn)
	return func() {
		if OwnUnlessStopped(l, op) {
			event.Off(listener)
		}
	}
}

// A Signal is an event that carries nothing.
type Signal = events.Emitter[struct{}]

// ListenFor is [Listen] for a [Signal].
func ListenFor(l *uv.Loop, op string, event *Signal, fn func()) (remove func()) {
	Accept(l, op, fn != nil)
	return Listen(l, op, event, func(struct{}) { fn() })
}

// Fail emits an error. As in Node, one that nobody listens for is uncaught.
func Fail(event *events.Emitter[error], err error) {
	if !event.Emit(err) {
		panic(err)
	}
}

// Blocking runs body on the loop for a method with a blocking signature, such as
// Read. It gets the running task, or nil in a plain callback. From another
// goroutine it gets a new task, and that goroutine waits.
func Blocking[T any](l *uv.Loop, body func(t *uv.Task) (T, error)) (T, error) {
	if l.IsCurrent() {
		return body(l.CurrentTask())
	}
	return uv.Call(context.Background(), l, body)
}

// Anywhere runs fn on the loop: at once, or as a post from another goroutine.
// Once the loop has stopped, it may never run.
func Anywhere(l *uv.Loop, fn func()) {
	if l.IsCurrent() {
		fn()
	} else {
		_ = l.Post(fn)
	}
}

// Option returns an option that calls setUp on the loop, before its main function.
// An error ends the loop.
func Option(setUp func(l *uv.Loop) error) uv.Option {
	return optionFor[uv.Option](setUp)
}

// optionFor is generic so that it need not name the configuration, which package uv hides.
func optionFor[O ~func(C), C interface{ AddSetUp(func(*uv.Loop) error) }](setUp func(*uv.Loop) error) O {
	return func(config C) { config.AddSetUp(setUp) }
}

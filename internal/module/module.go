// Package module is what the packages under uv share: the checks of package uv,
// in the same words, and one way to offer an event.
package module

import (
	"context"
	"errors"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
)

// OnLoop is [uv.Loop.IsCurrent]. It is on its way out, as are the next two.
func OnLoop(l *uv.Loop) bool { return l.IsCurrent() }

// Stopped is [uv.Loop.Stopped].
func Stopped(l *uv.Loop) bool { return l.Stopped() }

// Check is [uv.Loop.Check].
func Check(l *uv.Loop, op string) error { return l.Check(op) }

// Own is [Check] for a call that returns no error, and so panics.
func Own(l *uv.Loop, op string) {
	if err := Check(l, op); err != nil {
		panic(err)
	}
}

// OwnUnlessStopped is [Own] for a call that tidies up, and so has nothing to do
// once the loop has gone.
func OwnUnlessStopped(l *uv.Loop, op string) (owned bool) {
	err := Check(l, op)
	if err != nil && !errors.Is(err, uv.ErrStopped) {
		panic(err)
	}
	return err == nil
}

// Accept is [Own] for a call that takes a callback.
func Accept(l *uv.Loop, op string, hasCallback bool) {
	if Own(l, op); !hasCallback {
		panic(core.Refuse(op, libuv.ErrNilCallback))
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

// Settle rejects r's promise with err, or fulfils it with v if that is nil.
func Settle[T any](r uv.Resolver[T], v T, err error) {
	if err != nil {
		r.Reject(err)
	} else {
		r.Resolve(v)
	}
}

// Blocking runs body on the loop for a method with a blocking signature, such as
// Read. It gets the running task, or nil in a plain callback. From another
// goroutine it gets a new task, and that goroutine waits.
func Blocking[T any](l *uv.Loop, body func(t *uv.Task) (T, error)) (T, error) {
	if OnLoop(l) {
		return body(l.CurrentTask())
	}
	return uv.Call(context.Background(), l, body)
}

// Anywhere runs fn on the loop: at once, or as a post from another goroutine.
// Once the loop has stopped, it may never run.
func Anywhere(l *uv.Loop, fn func()) {
	if OnLoop(l) {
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

// Shared is [uv.Shared]. It is on its way out, as are the next two.
func Shared[T any](l *uv.Loop) *T { return core.Shared[T]((*core.Loop)(l.Raw())) }

// AtExit is [uv.Loop.AddCleanup].
func AtExit(l *uv.Loop, fn func()) (cancel func()) { return l.AddCleanup(fn) }

// Watch is [uv.Loop.OnDone].
func Watch(ctx context.Context, l *uv.Loop, fn func(cause error)) (stop func()) {
	return l.OnDone(ctx, fn)
}

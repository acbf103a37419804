package uv

import (
	"context"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Async calls an async function: body runs at once, until it first awaits, and
// the promise settles with what it returns. A panic or a [runtime.Goexit] in
// body rejects the promise.
//
// A task that is still suspended when the loop ends is unwound: its Await never
// returns, and its deferred calls run. In those, Await returns [ErrStopped] at
// once and Async does not run its body.
//
// body must not hold [runtime.LockOSThread] across an await, which is fatal, or
// a [sync.Mutex] that other code on the loop wants, which blocks the loop.
func Async[T any](l *Loop, body func(t *Task) (T, error)) *Promise[T] {
	l.accept("uv.Async", body != nil)
	a := &asyncCall[T]{body: body}
	result := a.result.init(l)
	l.spawn(&a.task, a, probe.CodeOf(body))
	return result
}

// Async is the function [Async] for a body that has no result.
func (l *Loop) Async(body func(t *Task) error) *Promise[struct{}] {
	l.accept("uv.Async", body != nil)
	a := &plainCall{body: body}
	result := a.result.init(l)
	l.spawn(&a.task, a, probe.CodeOf(body))
	return result
}

// AsyncHandle is the general form of [Async], as [Handle] is of [Then]: body
// decides the promise through r, and so can also return another promise.
func AsyncHandle[T any](l *Loop, body func(t *Task, r Resolver[T])) *Promise[T] {
	l.accept("uv.AsyncHandle", body != nil)
	a := &resolvingCall[T]{body: body}
	result := a.result.init(l)
	l.spawn(&a.task, a, probe.CodeOf(body))
	return result
}

// asyncResult is a task and the promise of its outcome.
type asyncResult[T any] struct {
	result standalone[T]
	task   Task
}

func (a *asyncResult[T]) fail(err error, body probe.Code) { a.result.fail(err, body) }

type asyncCall[T any] struct {
	asyncResult[T]
	body func(*Task) (T, error)
}

func (a *asyncCall[T]) call(t *Task) {
	body := a.body
	a.body = nil // the promise may long outlive what body captured
	v, err := body(t)
	a.result.settle(v, err, t.code())
}

type plainCall struct {
	asyncResult[struct{}]
	body func(*Task) error
}

func (a *plainCall) call(t *Task) {
	body := a.body
	a.body = nil
	a.result.settle(struct{}{}, body(t), t.code())
}

type resolvingCall[T any] struct {
	asyncResult[T]
	body func(*Task, Resolver[T])
}

func (a *resolvingCall[T]) call(t *Task) {
	body := a.body
	a.body = nil
	body(t, a.result.resolver())
}

// Call runs body as a task on l, and waits for its outcome. It is for other
// goroutines: on the loop it returns [ErrDeadlock].
//
// A panic in body is returned as a [*PanicError], and does not end the loop. If
// the loop stops first, the error is [ErrStopped]. If ctx ends first, Call
// returns its cause, and a body that has begun goes on.
//
// A [Work] function holds its thread while it waits here. If all the pool's threads
// wait so for requests that need the pool, one Call fails with [ErrDeadlock].
func Call[T any](ctx context.Context, l *Loop, body func(t *Task) (T, error)) (_ T, err error) {
	const op = "uv.Call"
	var none T
	switch {
	case ctx == nil:
		return none, uverr.Refuse(op, uverr.ErrNilContext)
	case body == nil:
		return none, uverr.Refuse(op, libuv.ErrNilCallback)
	case !l.made():
		return none, uverr.Refuse(op, errZeroLoop)
	case l.core.Owned():
		return none, uverr.Refuse(op, ErrDeadlock)
	}
	c := &remoteCall[T]{body: body, outcome: make(chan Result[T], 1)}
	job := beginPoolWait(l)
	if job != nil {
		defer func() { err = job.end(err) }()
	}
	accepted := !l.inbox.refusing.Load() && l.post(func() {
		switch {
		case ctx.Err() != nil:
		case l.stopped.Load():
			c.fail(ErrStopped, 0)
		default:
			if job != nil {
				l.scope = &scope{loop: l, key: &job.key, outer: l.scope}
			}
			l.spawn(&c.task, c, probe.CodeOf(body))
		}
	})
	if !accepted {
		return none, uverr.Refuse(op, ErrStopped)
	}
	select {
	case result := <-c.outcome:
		return result.Value, result.Err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

type remoteCall[T any] struct {
	task    Task
	body    func(*Task) (T, error)
	outcome chan Result[T]
}

func (c *remoteCall[T]) call(t *Task) {
	v, err := c.body(t)
	c.outcome <- Result[T]{v, err}
}

func (c *remoteCall[T]) fail(err error, _ probe.Code) { c.outcome <- Result[T]{Err: err} }

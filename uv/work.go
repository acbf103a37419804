package uv

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/reqs"
)

// SetPoolSize sets the number of threads in libuv's pool, from 1 to 1024, and
// overrides UV_THREADPOOL_SIZE. All loops share the pool. It starts on first
// use; after that, SetPoolSize returns [reqs.ErrPoolStarted]. Any goroutine may
// call it.
func SetPoolSize(threads int) error { return reqs.SetPoolSize(threads) }

// PoolSize returns the number of threads in libuv's pool: 4, unless
// [SetPoolSize] or UV_THREADPOOL_SIZE says otherwise. Any goroutine may call it.
func PoolSize() int { return reqs.PoolSize() }

// Work runs fn on libuv's thread pool, and keeps the loop alive until the
// promise settles with its result. A panic or a [runtime.Goexit] in fn rejects
// the promise.
//
// ctx ends when the loop stops, which then waits for fn if it has begun.
func Work[T any](l *Loop, fn func(ctx context.Context) (T, error)) *Promise[T] {
	j := newOffLoop("uv.Work", l, fn)
	j.queue()
	return &j.result.Promise
}

// WorkContext is [Work] that can be cancelled. If ctx ends while the job is
// queued, fn never runs and the promise is rejected with ctx's cause. fn's
// context ends with ctx, when the loop stops, and when fn has returned.
func WorkContext[T any](ctx context.Context, l *Loop, fn func(ctx context.Context) (T, error)) *Promise[T] {
	const op = "uv.WorkContext"
	j := newOffLoop(op, l, fn)
	j.bind(ctx, op)
	if request := j.queue(); request != nil {
		// Cancel fails if the job has begun, and then its context tells it.
		j.unwatch = l.OnDone(ctx, func(error) { _ = request.Cancel() })
	}
	return &j.result.Promise
}

// Go is [Work] on a new goroutine: the place for code that blocks. A loop that
// stops ends ctx, but does not wait for fn. Calls run in no particular order: where
// that matters, use a [Lane].
func Go[T any](l *Loop, fn func(ctx context.Context) (T, error)) *Promise[T] {
	j := newOffLoop("uv.Go", l, fn)
	go j.onGoroutine()()
	return &j.result.Promise
}

// GoContext is [Go] with a context for fn as in [WorkContext].
func GoContext[T any](ctx context.Context, l *Loop, fn func(ctx context.Context) (T, error)) *Promise[T] {
	const op = "uv.GoContext"
	j := newOffLoop(op, l, fn)
	j.bind(ctx, op)
	go j.onGoroutine()()
	return &j.result.Promise
}

// offLoop is a function that runs elsewhere and settles a promise.
type offLoop[T any] struct {
	loop    *Loop
	result  standalone[T]
	fn      func(context.Context) (T, error)
	ctx     context.Context
	outcome Result[T]
	unbind  func()
	unwatch func()
}

func newOffLoop[T any](op string, l *Loop, fn func(context.Context) (T, error)) *offLoop[T] {
	l.accept(op, fn != nil)
	j := &offLoop[T]{loop: l, fn: fn, ctx: l.life.ctx}
	j.result.init(l)
	return j
}

// bind gives the job a context that ends with the caller's or with the loop's.
func (j *offLoop[T]) bind(caller context.Context, op string) {
	insist(caller != nil, op, uverr.ErrNilContext)
	loop := j.ctx
	ctx, cancel := context.WithCancelCause(caller)
	detach := context.AfterFunc(loop, func() { cancel(context.Cause(loop)) })
	j.ctx, j.unbind = ctx, func() {
		detach()
		cancel(nil)
	}
}

func (j *offLoop[T]) call() {
	switch {
	case j.ctx.Err() != nil:
		j.outcome.Err = context.Cause(j.ctx)
	case j.loop.stopped.Load():
		j.outcome.Err = ErrStopped
	default:
		j.outcome.Value, j.outcome.Err = j.fn(j.ctx)
	}
}

func (j *offLoop[T]) queue() *reqs.Work {
	request, err := reqs.QueueWork(j.loop.Raw(), j.call, j.finish)
	if err != nil {
		j.finish(err)
	}
	return request
}

// onGoroutine keeps the loop alive for the job, and returns the function that a
// goroutine is to run.
func (j *offLoop[T]) onGoroutine() func() {
	l := j.loop
	h := l.hold(probe.Goroutine, probe.CodeOf(j.fn))
	return func() {
		err := ErrGoexit
		defer func() {
			l.post(func() {
				l.unhold(h)
				j.finish(err)
			})
		}()
		if failure := core.Try(j.call); failure != nil {
			err = failure
		} else {
			err = nil
		}
	}
}

// finish settles the promise. err says why fn did not return, if it did not.
func (j *offLoop[T]) finish(err error) {
	if errors.Is(err, libuv.ECANCELED) && !errors.As(err, new(*PanicError)) {
		err = cmp.Or(context.Cause(j.ctx), err)
	}
	if errors.Is(err, ErrGoexit) {
		j.loop.goexited()
	}
	if j.unwatch != nil {
		j.unwatch()
	}
	if j.unbind != nil {
		j.unbind()
	}
	j.result.settle(j.outcome.Value, cmp.Or(err, j.outcome.Err), probe.CodeOf(j.fn))
	j.fn, j.ctx, j.unbind, j.unwatch = nil, nil, nil, nil // the promise outlives them
}

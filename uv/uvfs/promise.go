package uvfs

import (
	"context"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

// promised returns a promise, and the callback that settles it.
func promised[T any](l *uv.Loop, caller string) (*uv.Promise[T], func(T, error)) {
	module.Own(l, caller)
	promise, r := uv.WithResolvers[T](l)
	return promise, func(v T, err error) { r.Settle(v, err) }
}

// query runs one of libuv's requests about a name.
func query[T any](l *uv.Loop, caller, op, name string, q reqs.Query[T]) *uv.Promise[T] {
	module.Own(l, caller)
	promise, r := uv.WithResolvers[T](l)
	if _, err := q.Start(l.Raw(), func(v T, err error) { r.Settle(v, pathError(op, name, err)) }); err != nil {
		r.Reject(pathError(op, name, err))
	}
	return promise
}

// act is query for a request with no result.
func act(l *uv.Loop, caller, op, name string, a reqs.Action) *uv.Promise[struct{}] {
	return actWith(l, caller, a, func(err error) error { return pathError(op, name, err) })
}

// actOnPair is act for a request about two names.
func actOnPair(l *uv.Loop, caller, op, oldName, newName string, a reqs.Action) *uv.Promise[struct{}] {
	return actWith(l, caller, a, func(err error) error { return linkError(op, oldName, newName, err) })
}

func actWith(l *uv.Loop, caller string, a reqs.Action, describe func(error) error) *uv.Promise[struct{}] {
	promise, settle := promised[struct{}](l, caller)
	done := func(err error) { settle(struct{}{}, describe(err)) }
	if _, err := a.Start(l.Raw(), done); err != nil {
		done(err)
	}
	return promise
}

// work runs several calls as one job on the pool. The job's context ends with ctx, and
// when the loop stops.
func work(ctx context.Context, l *uv.Loop, caller string, job func(ctx context.Context) error) *uv.Promise[struct{}] {
	module.Own(l, caller)
	requireContext(ctx, caller)
	run := func(ctx context.Context) (struct{}, error) { return struct{}{}, job(ctx) }
	if ctx.Done() == nil {
		return uv.Work(l, run)
	}
	return uv.WorkContext(ctx, l, run)
}

func requireContext(ctx context.Context, caller string) {
	if ctx == nil {
		panic(uverr.Refuse(caller, uverr.ErrNilContext))
	}
}

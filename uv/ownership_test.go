package uv_test

import (
	"context"
	"iter"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

// callsWithCallback passes nil, which from the wrong place is the lesser fault.
func callsWithCallback(l *uv.Loop) []func() {
	p, ctx := uv.Resolved(l, 0), context.Background()
	return []func(){
		func() { l.NextTick(nil) },
		func() { l.QueueMicrotask(nil) },
		func() { l.SetImmediate(nil) },
		func() { l.SetTimeout(0, nil) },
		func() { l.SetInterval(0, nil) },
		func() { l.OnBeforeExit(nil) },
		func() { l.OnExit(nil) },
		func() { l.OnUncaught(nil) },
		func() { l.OnUnhandledRejection(nil) },
		func() { l.OnRejectionHandled(nil) },
		func() { uv.NewPromise[int](l, nil) },
		func() { uv.Async[int](l, nil) },
		func() { uv.AsyncHandle[int](l, nil) },
		func() { uv.Work[int](l, nil) },
		func() { uv.WorkContext[int](ctx, l, nil) },
		func() { uv.Go[int](l, nil) },
		func() { uv.GoContext[int](ctx, l, nil) },
		func() { uv.Then[int, int](p, nil) },
		func() { uv.ThenPromise[int, int](p, nil) },
		func() { uv.ThenCatch[int, int](p, nil, nil) },
		func() { uv.Handle[int, int](p, nil) },
		func() { uv.Convert[int, int](p, nil) },
		func() { uv.FinallyPromise[int, int](p, nil) },
		func() { p.Catch(nil) },
		func() { p.Finally(nil) },
	}
}

// loopOnlyCalls returns the calls that belong on the loop; tidying ones apart.
func loopOnlyCalls(l *uv.Loop) (calls, tidying []func()) {
	p, timer, immediate := uv.Resolved(l, 0), l.SetTimeout(0, func() {}), l.SetImmediate(func() {})
	calls = append(callsWithCallback(l),
		timer.Refresh, timer.Ref, timer.Unref, immediate.Ref, immediate.Unref,
		func() { timer.HasRef() },
		func() { immediate.HasRef() },
		func() { l.Sleep(0) },
		func() { l.Hold() },
		func() { l.NextTick(explode) },
		func() { uv.Resolved(l, 0) },
		func() { uv.Rejected[int](l, errBoom) },
		func() { uv.WithResolvers[int](l) },
		func() { uv.All(l, p) },
		func() { p.Timeout(0) })
	return calls, []func(){func() { timer.Stop() }, func() { immediate.Stop() }, l.OnBeforeExit(func() {})}
}

func TestNilCallbacksPanicAtTheCall(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		for i, call := range callsWithCallback(l) {
			assert.ErrorIs(t, testkit.PanicOf(call), libuv.ErrNilCallback, "call %d", i)
		}
		assert.ErrorIs(t, l.Post(nil), libuv.ErrNilCallback)
		assert.ErrorIs(t, testkit.ErrorOf(uv.Call[int](t.Context(), l, nil)), libuv.ErrNilCallback)
	})
}

func TestAZeroLoopIsRefused(t *testing.T) {
	l := new(uv.Loop)
	errs := []error{l.Post(explode), l.Wait(), testkit.ErrorOf(uv.Call(t.Context(), l, new(uv.Promise[int]).Await))}
	for _, call := range []func(){
		l.Stop,
		func() { l.Context() },
		func() { l.NextTick(explode) },
		func() { l.SetImmediate(explode) },
		func() { l.SetTimeout(0, explode) },
		func() { uv.Resolved(l, 0) },
		func() { testkit.Task(l, func(*uv.Task) {}) },
	} {
		errs = append(errs, testkit.PanicOf(call))
	}
	for i, err := range errs {
		assert.ErrorContains(t, err, "a zero Loop", "call %d", i)
	}
}

func TestStoppingWhatWasNeverSet(t *testing.T) {
	assert.False(t, (*uv.Timer)(nil).Stop())
	assert.False(t, (*uv.Immediate)(nil).Stop())
}

func TestOtherGoroutinesAreToldToPost(t *testing.T) {
	l := testkit.StartLoop(t)
	calls := testkit.Must(uv.Call(t.Context(), l, func(tk *uv.Task) ([]func(), error) {
		calls, tidying := loopOnlyCalls(l)
		p := uv.Resolved(l, 0)
		endless["immediates"](l) // so that a race would be seen
		return append(append(calls, tidying...), func() { panic(testkit.ErrorOf(p.Await(tk))) }), nil
	}))
	for i, call := range calls {
		err := testkit.PanicOf(call)
		assert.ErrorIs(t, err, uv.ErrWrongGoroutine, "call %d", i)
		assert.ErrorContains(t, err, "Post", "call %d", i)
	}
	l.Stop()
	assert.NoError(t, l.Wait())
}

func TestUseAfterTheEnd(t *testing.T) {
	var loop *uv.Loop
	var calls, tidying []func()
	require.NoError(t, run(t, func(l *uv.Loop) {
		loop = l
		calls, tidying = loopOnlyCalls(l)
		_, resolver := uv.WithResolvers[int](l)
		release := l.Hold()
		tidying = append(tidying, release, l.Stop, func() { resolver.Resolve(1) })
		l.Stop()
	}))
	for i, call := range calls {
		assert.ErrorIs(t, testkit.PanicOf(call), uv.ErrStopped, "call %d", i)
	}
	for _, call := range tidying {
		assert.NotPanics(t, call)
	}
	assert.ErrorIs(t, loop.Post(explode), uv.ErrStopped)
	assert.ErrorIs(t, loop.Raw().Stop(), libuv.ErrClosed)
}

func TestAnIteratorSharesItsLoop(t *testing.T) {
	var got trace
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		next, stop := iter.Pull(func(yield func(error) bool) {
			l.NextTick(got.note("tick"))
			testkit.Task(l, func(*uv.Task) { got.add("inner task") })
			yield(testkit.ErrorOf(l.Sleep(time.Millisecond).Await(tk)))
		})
		defer stop()
		err, _ := next()
		got.add("slept: ", err)
	})
	assert.Equal(t, trace{"inner task", "tick", "slept: <nil>"}, got)
}

package uv_test

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvtest"
)

func TestEveryAcceptedPostRunsOnceInOrder(t *testing.T) {
	endings := map[string]func(*uv.Loop){
		"out of work": func(*uv.Loop) {},
		"stop":        (*uv.Loop).Stop,
		"panic":       func(*uv.Loop) { explode() },
	}
	for name, end := range endings {
		t.Run(name, func(t *testing.T) {
			testkit.NoLeaks(t)
			for range 30 {
				var accepted, ran [3]int
				var posters sync.WaitGroup
				_ = uv.Run(func(l *uv.Loop) {
					for i := range accepted {
						posters.Go(func() {
							post := func(n int) error {
								return l.Post(func() {
									assert.Equal(t, n, ran[i])
									ran[i]++
								})
							}
							// Without a limit, posters that outrun the loop would keep it alive for ever.
							for accepted[i] < 10_000 && post(accepted[i]) == nil {
								accepted[i]++
								runtime.Gosched()
							}
						})
					}
					l.SetTimeout(time.Millisecond, func() { end(l) })
				})
				posters.Wait()
				require.Equal(t, accepted, ran)
			}
		})
	}
}

func TestPostsFromTheLoopKeepItAlive(t *testing.T) {
	var got trace
	require.NoError(t, run(t, func(l *uv.Loop) {
		l.OnBeforeExit(got.note("beforeExit"))
		var step func()
		step = func() {
			l.NextTick(got.note("tick"))
			if len(got) < 4 {
				assert.NoError(t, l.Post(step))
			}
		}
		step()
	}))
	assert.Equal(t, trace{"tick", "tick", "tick", "tick", "tick", "beforeExit"}, got)
}

func TestHoldLastsUntilItsOwnRelease(t *testing.T) {
	var got trace
	require.NoError(t, run(t, func(l *uv.Loop) {
		first, second := l.Hold(), l.Hold()
		go func() {
			defer second()
			first()
			first()
			time.Sleep(5 * time.Millisecond)
			assert.NoError(t, l.Post(func() { l.SetTimeout(0, got.note("timeout")) }))
		}()
	}))
	assert.Equal(t, trace{"timeout"}, got)
}

func TestResolversWorkFromAnyGoroutine(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		defer l.Hold()()
		source := uv.Resolved(l, 2)
		settled := func(settle func(uv.Resolver[int])) *uv.Promise[int] {
			return uv.NewPromise(l, func(r uv.Resolver[int]) { go settle(r) })
		}
		results := testkit.Must(uv.AllSettled(l,
			settled(func(r uv.Resolver[int]) { r.Resolve(1); r.Resolve(9) }),
			settled(func(r uv.Resolver[int]) { r.Adopt(source) }),
			settled(func(r uv.Resolver[int]) { r.Reject(errBoom) }),
		).Await(tk))
		assert.Equal(t, []uv.Result[int]{{Value: 1}, {Value: 2}, {Err: errBoom}}, results)
	})
}

func TestCall(t *testing.T) {
	l := testkit.StartLoop(t)
	call := func(ctx context.Context, body func(*uv.Task)) error {
		return testkit.ErrorOf(uv.Call(ctx, l, func(tk *uv.Task) (int, error) {
			body(tk)
			return 0, nil
		}))
	}
	assert.ErrorIs(t, call(t.Context(), func(*uv.Task) { explode() }), errBoom)
	assert.ErrorIs(t, call(t.Context(), func(*uv.Task) { runtime.Goexit() }), uv.ErrGoexit)

	ctx, cancel := context.WithCancelCause(t.Context())
	assert.Equal(t, errBoom, call(ctx, func(tk *uv.Task) {
		cancel(errBoom)
		_, _ = testkit.Never(l).Await(tk)
	}))
	var ran atomic.Bool
	assert.Equal(t, errBoom, call(ctx, func(*uv.Task) { ran.Store(true) }))

	assert.ErrorIs(t, call(t.Context(), func(tk *uv.Task) {
		l.Stop()
		_, _ = uv.Resolved(l, 0).Await(tk)
		ran.Store(true)
	}), uv.ErrStopped)
	assert.ErrorIs(t, call(t.Context(), func(*uv.Task) { ran.Store(true) }), uv.ErrStopped)
	assert.NoError(t, l.Wait())
	assert.False(t, ran.Load())
}

func TestALastPostRevivesTheLoop(t *testing.T) {
	var tr trace
	require.NoError(t, run(t, func(l *uv.Loop) {
		post := func(fn func()) { testkit.Elsewhere(func() { assert.NoError(t, l.Post(fn)) }) }
		l.OnBeforeExit(func() {
			tr.add("beforeExit")
			if len(tr) == 1 {
				post(func() { post(func() { l.SetTimeout(0, tr.note("timer")) }) })
			}
		})
	}))
	assert.Equal(t, trace{"beforeExit", "timer", "beforeExit"}, tr)
}

func TestEndlessPostsFromOutsideDoNotKeepTheLoopAlive(t *testing.T) {
	var refusal error
	require.NoError(t, run(t, func(l *uv.Loop) {
		var again func()
		again = func() { testkit.Elsewhere(func() { refusal = l.Post(again) }) }
		again()
	}))
	assert.ErrorIs(t, refusal, uv.ErrStopped)
}

func TestAPostFromTheLastTimersGetsATurnOfItsOwn(t *testing.T) {
	fired := 0
	require.NoError(t, run(t, func(l *uv.Loop) {
		l.SetImmediate(func() {
			l.SetInterval(time.Millisecond, func() {
				fired++
				if fired == 1 {
					uvtest.Block(l, time.Millisecond)
					assert.NoError(t, l.Post(func() {}))
				}
			}).Unref()
			uvtest.Block(l, time.Millisecond)
		})
	}, uvtest.ManualTime()))
	assert.Equal(t, 2, fired)
}

package uv_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

type asyncFunc = func(*uv.Task) (int, error)

// traceOfCalls runs a random program, whose async functions await each other through call.
func traceOfCalls(t *testing.T, seed uint64, call func(*uv.Task, asyncFunc) (int, error)) (got trace) {
	random := rand.New(rand.NewPCG(seed, 0))
	var function func(depth int) asyncFunc
	function = func(depth int) asyncFunc {
		return func(tk *uv.Task) (int, error) {
			l := tk.Loop()
			for range depth {
				id := len(got)
				got.add("step ", id)
				switch random.IntN(10) {
				case 0:
					l.NextTick(func() { got.add("tick ", id) })
				case 1:
					l.QueueMicrotask(func() { got.add("microtask ", id) })
				case 2:
					testkit.Must(uv.Resolved(l, 0).Await(tk))
				case 3:
					later := uv.NewPromise(l, func(r uv.Resolver[int]) { l.SetImmediate(func() { r.Resolve(0) }) })
					testkit.Must(later.Await(tk))
				case 4:
					uv.Async(l, function(depth-1)).Catch(func(error) (int, error) { return 0, nil })
				default:
					v, err := call(tk, function(depth-1))
					got.add("outcome ", id, v, errors.Is(err, errBoom), errors.As(err, new(*uv.PanicError)))
				}
			}
			switch random.IntN(6) {
			case 0:
				explode()
			case 1:
				return 1, errBoom
			}
			return len(got), nil
		}
	}
	require.NoError(t, uv.Run(func(l *uv.Loop) {
		for range 1 + seed%2 {
			uv.Async(l, function(4)).Catch(func(error) (int, error) { return 0, nil })
		}
	}))
	return got
}

func TestAwaitCallIsAsyncAndAwait(t *testing.T) {
	testkit.NoLeaks(t)
	inTwoSteps := func(tk *uv.Task, body asyncFunc) (int, error) { return uv.Async(tk.Loop(), body).Await(tk) }
	for seed := range uint64(300) {
		require.Equal(t, traceOfCalls(t, seed, inTwoSteps), traceOfCalls(t, seed, uv.AwaitCall[int]), "seed %d", seed)
	}
}

func TestMisusedAwaitCall(t *testing.T) {
	unreached := func(*uv.Task) (int, error) {
		t.Error("the body ran")
		return 0, errBoom
	}
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		assert.ErrorIs(t, testkit.ErrorOf(uv.AwaitCall[int](tk, nil)), libuv.ErrNilCallback)
		assert.ErrorIs(t, testkit.ErrorOf(uv.AwaitCall(nil, unreached)), uv.ErrWrongTask)
		testkit.Task(l, func(*uv.Task) { assert.ErrorIs(t, testkit.ErrorOf(uv.AwaitCall(tk, unreached)), uv.ErrWrongTask) })
		elsewhere := make(chan error)
		go func() { elsewhere <- testkit.ErrorOf(uv.AwaitCall(tk, unreached)) }()
		assert.ErrorIs(t, <-elsewhere, uv.ErrWrongGoroutine)
	})
}

func TestAPanicWhileAnAwaitCallIsUnwound(t *testing.T) {
	assert.ErrorIs(t, run(t, func(l *uv.Loop) {
		testkit.Task(l, func(tk *uv.Task) {
			_, _ = uv.AwaitCall(tk, func(tk *uv.Task) (int, error) {
				defer explode()
				return testkit.Never(l).Await(tk)
			})
			t.Error("AwaitCall returned")
		})
	}), errBoom)
}

func TestStopEndsEndlessAwaitCalls(t *testing.T) {
	calls := 0
	require.NoError(t, run(t, func(l *uv.Loop) {
		testkit.Task(l, func(tk *uv.Task) {
			for {
				testkit.Must(uv.AwaitCall(tk, func(*uv.Task) (int, error) {
					calls++
					if calls == 5 {
						l.Stop()
					}
					return 0, nil
				}))
			}
		})
	}))
	assert.Equal(t, 5, calls)
}

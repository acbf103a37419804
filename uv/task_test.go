package uv_test

import (
	"context"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

func TestEndlessLoopsInterleave(t *testing.T) {
	pauses := map[string]func(*uv.Loop) *uv.Promise[struct{}]{
		"sleep":   func(l *uv.Loop) *uv.Promise[struct{}] { return l.Sleep(time.Millisecond) },
		"settled": func(l *uv.Loop) *uv.Promise[struct{}] { return uv.Resolved(l, struct{}{}) },
	}
	for name, pause := range pauses {
		var got trace
		require.NoError(t, run(t, func(l *uv.Loop) {
			for _, side := range []string{"left", "right"} {
				testkit.Task(l, func(tk *uv.Task) {
					for {
						got.add(side)
						if len(got) == 10 {
							l.Stop()
						}
						testkit.Must(pause(l).Await(tk))
					}
				})
			}
		}))
		assert.Equal(t, slices.Repeat(trace{"left", "right"}, 5), got, name)
	}
}

func TestPanicOrGoexitInATaskRejectsIt(t *testing.T) {
	for want, fail := range map[error]func(){errBoom: explode, uv.ErrGoexit: runtime.Goexit} {
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
			// Several, so that they die after switching straight to one another.
			var failing []*uv.Promise[struct{}]
			for awaits := range 6 {
				failing = append(failing, testkit.Task(l, func(inner *uv.Task) {
					for range awaits {
						testkit.Must(uv.Resolved(l, 0).Await(inner))
					}
					fail()
				}))
			}
			for _, result := range testkit.Must(uv.AllSettled(l, failing...).Await(tk)) {
				assert.ErrorIs(t, result.Err, want)
			}
		})
	}
}

func TestAwaitRefusesAnotherTask(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		p := uv.Resolved(l, 0)
		var finished *uv.Task
		testkit.Must(testkit.Task(l, func(inner *uv.Task) {
			finished = inner
			assert.Same(t, l, inner.Loop())
			assert.ErrorIs(t, testkit.ErrorOf(p.Await(tk)), uv.ErrWrongTask)
			testkit.Must(p.Await(inner))
		}).Await(tk))
		testkit.Task(l, func(*uv.Task) { // on the same coroutine
			assert.ErrorIs(t, testkit.ErrorOf(p.Await(finished)), uv.ErrWrongTask)
		})
		assert.ErrorIs(t, testkit.ErrorOf(p.Await(nil)), uv.ErrWrongTask)
		assert.ErrorIs(t, testkit.ErrorOf(p.Await(new(uv.Task))), uv.ErrWrongTask)
		inHandler := uv.Then(p, func(int) (int, error) { return p.Await(tk) })
		assert.ErrorIs(t, testkit.ErrorOf(inHandler.Await(tk)), uv.ErrWrongTask)
	})
}

func TestUnwinding(t *testing.T) {
	var got trace
	err := run(t, func(l *uv.Loop) {
		for _, name := range []string{"older", "newer"} {
			testkit.Task(l, func(tk *uv.Task) {
				defer func() {
					got.add(name)
					assert.ErrorIs(t, testkit.ErrorOf(l.Sleep(0).Await(tk)), uv.ErrStopped)
					testkit.Task(l, func(*uv.Task) { t.Error("a task began while unwinding") })
					if name == "newer" {
						explode()
					}
				}()
				_, _ = testkit.Never(l).Await(tk)
				t.Error("Await returned")
			})
		}
	})
	assert.ErrorIs(t, err, errBoom)
	assert.Equal(t, trace{"newer", "older"}, got)
}

func TestAwaitContext(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Millisecond, errBoom)
		defer cancel()
		abandoned, r := uv.WithResolvers[int](l)
		assert.Equal(t, errBoom, testkit.ErrorOf(abandoned.AwaitContext(ctx, tk)), "nothing else keeps the loop alive")
		assert.Equal(t, errBoom, testkit.ErrorOf(uv.Rejected[int](l, uv.ErrCycle).AwaitContext(ctx, tk)))

		// Its late outcome must not resume the task from a later await.
		r.Reject(uv.ErrCycle)
		later, r := uv.WithResolvers[int](l)
		ctx, cancel = context.WithCancel(t.Context())
		l.SetImmediate(func() {
			r.Resolve(7)
			cancel()
		})
		assert.Equal(t, 7, testkit.Must(later.AwaitContext(ctx, tk)))
		assert.NoError(t, testkit.ErrorOf(l.Sleep(2*time.Millisecond).AwaitContext(l.Context(), tk)))
	})
}

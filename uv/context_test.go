package uv_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvtest"
)

type withCancel func(*uv.Loop, context.Context) (context.Context, context.CancelFunc)

type someKey struct{}

// contextKinds has each way to derive a context.
var contextKinds = map[string]withCancel{
	"loop": (*uv.Loop).WithCancel,
	"loop timeout": func(l *uv.Loop, parent context.Context) (context.Context, context.CancelFunc) {
		return l.WithTimeout(parent, 1000*time.Hour)
	},
	"standard": func(_ *uv.Loop, parent context.Context) (context.Context, context.CancelFunc) {
		return context.WithCancel(parent)
	},
	"value": func(l *uv.Loop, parent context.Context) (context.Context, context.CancelFunc) {
		ctx, cancel := l.WithCancel(parent)
		return context.WithValue(ctx, someKey{}, 1), cancel
	},
}

// contextWaits has each way to wait for something that never comes.
var contextWaits = []func(context.Context, *uv.Task) error{
	func(ctx context.Context, tk *uv.Task) error { return tk.Wait(ctx) },
	func(ctx context.Context, tk *uv.Task) error {
		return testkit.ErrorOf(testkit.Never(tk.Loop()).AwaitContext(ctx, tk))
	},
	func(ctx context.Context, tk *uv.Task) error {
		m := uv.NewMutex(tk.Loop())
		m.TryLock()
		return m.LockContext(ctx, tk)
	},
	func(ctx context.Context, tk *uv.Task) error { return uv.NewQueue[int](tk.Loop(), 0).Send(ctx, tk, 0) },
	func(ctx context.Context, tk *uv.Task) error { return uv.Send(ctx, tk, make(chan int), 0) },
}

func TestOneCancelWakesItsWaitersInTheOrderThatTheyBegan(t *testing.T) {
	kinds := []string{"loop", "loop timeout", "standard", "value"}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
			root, cancel := contextKinds[kinds[seed%4]](l, t.Context())
			tree := []context.Context{root}
			var began, woke []int
			var tasks []*uv.Promise[struct{}]
			for i := range 30 {
				ctx := tree[random.IntN(len(tree))]
				if random.IntN(2) == 0 {
					child, cancel := contextKinds[kinds[random.IntN(4)]](l, ctx)
					defer cancel()
					ctx, tree = child, append(tree, child)
				}
				began = append(began, i)
				tasks = append(tasks, testkit.Task(l, func(tk *uv.Task) {
					assert.Equal(t, context.Canceled, contextWaits[random.IntN(len(contextWaits))](ctx, tk))
					woke = append(woke, i)
				}))
			}
			cancel()
			testkit.Must(uv.All(l, tasks...).Await(tk))
			assert.Equal(t, began, woke, "seed %d", seed)
		})
	}
}

func TestACancelOnTheLoopWakesWaitersAsMicrotasks(t *testing.T) {
	for name, derive := range contextKinds {
		var tr trace
		require.NoError(t, run(t, func(l *uv.Loop) {
			parent, cancel := l.WithCancel(t.Context())
			ctx, cancelChild := derive(l, parent)
			testkit.Task(l, func(tk *uv.Task) { tr.add("task: ", tk.Wait(ctx)) })
			l.OnDone(ctx, func(cause error) { tr.add("callback: ", cause) })
			l.OnDone(ctx, func(error) { tr.add("stopped") })()
			l.SetImmediate(func() {
				defer cancelChild()
				l.QueueMicrotask(tr.note("before"))
				cancel()
				l.QueueMicrotask(tr.note("after"))
			})
		}))
		assert.Equal(t, trace{"before", "task: context canceled", "callback: context canceled", "after"}, tr, name)
	}
}

func TestWhicheverCameFirstWins(t *testing.T) {
	for name, derive := range contextKinds {
		for _, cancelFirst := range []bool{true, false} {
			testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
				race := func(event func()) context.Context {
					ctx, cancel := derive(l, t.Context())
					l.NextTick(func() {
						if cancelFirst {
							cancel()
						}
						event()
						cancel()
					})
					return ctx
				}
				p, r := uv.WithResolvers[int](l)
				_, err := p.AwaitContext(race(func() { r.Resolve(1) }), tk)
				assert.Equal(t, cancelFirst, err != nil, name)

				m := uv.NewMutex(l)
				m.TryLock()
				assert.Equal(t, cancelFirst, m.LockContext(race(m.Unlock), tk) != nil, name)
				assert.Equal(t, cancelFirst, m.TryLock(), "the lock is neither lost nor shared")

				q := uv.NewQueue[int](l, 1)
				_, ok, _ := q.Recv(race(func() { q.TrySend(1) }), tk)
				assert.Equal(t, cancelFirst, !ok, name)
				assert.Equal(t, cancelFirst, q.Len() == 1, "the value is neither lost nor doubled")
			})
		}
	}
}

func TestVirtualTimeNeverPassesACancel(t *testing.T) {
	for name, derive := range contextKinds {
		for range 50 {
			uvtest.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
				parent, cancel := context.WithCancel(t.Context())
				ctx, cancelChild := derive(l, parent)
				defer cancelChild()
				l.SetTimeout(time.Second, cancel)
				require.Equal(t, context.Canceled, testkit.ErrorOf(l.SleepContext(ctx, time.Hour).Await(tk)), name)
				require.Equal(t, time.Second, uvtest.Elapsed(l), name)
			}, uvtest.VirtualTime())
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	assert.Equal(t, context.Canceled, run(t, func(l *uv.Loop) {
		l.SetTimeout(time.Second, cancel)
		l.SetTimeout(time.Minute, explode)
	}, uv.WithContext(ctx), uvtest.VirtualTime()))
}

func TestATimeoutIsATimerOfTheLoopAndAnOrdinaryDeadline(t *testing.T) {
	var tr trace
	uvtest.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		l.SetTimeout(time.Hour, tr.note("earlier timer"))
		ctx, cancel := l.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		l.SetTimeout(time.Hour, tr.note("later timer"))
		child, cancelChild := context.WithCancel(ctx)
		defer cancelChild()
		deadline, _ := child.Deadline()
		assert.WithinDuration(t, time.Now().Add(time.Hour), deadline, time.Minute)

		tr.add(tk.Wait(child), " at ", uvtest.Elapsed(l))
		for _, ended := range []context.Context{ctx, child} {
			assert.Equal(t, context.DeadlineExceeded, ended.Err())
		}
		past, cancel := l.WithTimeout(t.Context(), 0)
		defer cancel()
		assert.Equal(t, context.DeadlineExceeded, past.Err())
	}, uvtest.VirtualTime())
	assert.Equal(t, trace{"earlier timer", "context deadline exceeded at 1h0m0s", "later timer"}, tr)
}

func TestAContextOfTheLoopEndsWithItsParentAtOnce(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		for name, derive := range contextKinds {
			parent, cancel := context.WithCancelCause(t.Context())
			ctx := parent
			for range 50 {
				var cancel context.CancelFunc
				ctx, cancel = derive(l, ctx)
				defer cancel()
			}
			detached, cancelDetached := derive(l, context.WithoutCancel(ctx))
			cancel(errBoom)
			assert.Equal(t, context.Canceled, ctx.Err(), name)
			assert.Equal(t, errBoom, context.Cause(ctx), name)
			assert.NoError(t, detached.Err(), name)
			cancelDetached()
		}
	})
}

func TestAnotherGoroutineCanCancel(t *testing.T) {
	for name, derive := range contextKinds {
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
			ctx, cancel := derive(l, context.Background())
			l.SetImmediate(func() { go cancel() })
			assert.Equal(t, context.Canceled, tk.Wait(ctx), name)
		})
	}
}

func TestATimeoutEndsWithItsLoopAndDoesNotKeepItAlive(t *testing.T) {
	var ctx context.Context
	var cancel context.CancelFunc
	require.NoError(t, run(t, func(l *uv.Loop) { ctx, cancel = l.WithTimeout(context.Background(), time.Hour) }))
	assert.ErrorIs(t, context.Cause(ctx), uv.ErrStopped)
	cancel()
}

func TestWaitReturnsAsTheLoopEnds(t *testing.T) {
	var tr trace
	require.NoError(t, run(t, func(l *uv.Loop) {
		for i := range 2 {
			testkit.Task(l, func(tk *uv.Task) {
				defer tr.add("unwound ", i)
				for {
					tr.add(tk.Wait(context.WithValue(l.Context(), someKey{}, i)))
				}
			})
		}
		testkit.Task(l, func(tk *uv.Task) { tr.add("never ", tk.Wait(context.Background())) })
		l.OnExit(func(error) { tr.add("exit") })
	}))
	assert.Equal(t, trace{"exit", "the loop has stopped", "unwound 0", "the loop has stopped", "unwound 1"}, tr)
}

func TestSleepContextSleepsAndRefusesAnEndedContext(t *testing.T) {
	uvtest.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		ctx, cancel := l.WithCancel(t.Context())
		testkit.Must(l.SleepContext(ctx, time.Minute).Await(tk))
		cancel()
		assert.Equal(t, context.Canceled, testkit.ErrorOf(l.SleepContext(ctx, time.Minute).Await(tk)))
		assert.Equal(t, time.Minute, uvtest.Elapsed(l))
	}, uvtest.VirtualTime())
}

func TestMisuseOfContexts(t *testing.T) {
	var noContext context.Context
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for i, wait := range contextWaits {
			assert.ErrorContains(t, wait(noContext, tk), "nil context", i)
			l.NextTick(func() { assert.ErrorIs(t, wait(t.Context(), tk), uv.ErrWrongTask, i) })
		}
		for i, call := range []func(){
			func() { l.WithCancel(noContext) },
			func() { l.WithTimeout(noContext, 1) },
			func() { l.SleepContext(noContext, 1) },
			func() { l.OnDone(noContext, func(error) {}) },
		} {
			assert.ErrorContains(t, testkit.PanicOf(call), "nil context", fmt.Sprint(i))
		}
		assert.ErrorIs(t, testkit.PanicOf(func() { l.OnDone(t.Context(), nil) }), libuv.ErrNilCallback)
		testkit.Elsewhere(func() {
			assert.ErrorIs(t, tk.Wait(t.Context()), uv.ErrWrongGoroutine)
			assert.ErrorIs(t, testkit.PanicOf(func() { l.WithTimeout(t.Context(), 1) }), uv.ErrWrongGoroutine)
		})
	})
}

package uv_test

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

// plainCallbacks each arrange for fn to be called where a panic is uncaught.
var plainCallbacks = map[string]func(l *uv.Loop, fn func()){
	"main":       func(_ *uv.Loop, fn func()) { fn() },
	"tick":       (*uv.Loop).NextTick,
	"microtask":  (*uv.Loop).QueueMicrotask,
	"immediate":  func(l *uv.Loop, fn func()) { l.SetImmediate(fn) },
	"timeout":    func(l *uv.Loop, fn func()) { l.SetTimeout(0, fn) },
	"post":       func(l *uv.Loop, fn func()) { _ = l.Post(fn) },
	"beforeExit": func(l *uv.Loop, fn func()) { once(l.OnBeforeExit, fn) },
	"exit":       func(l *uv.Loop, fn func()) { l.OnExit(func(error) { fn() }) },
	"raw timer":  func(l *uv.Loop, fn func()) { _ = testkit.Must(handles.NewTimer(l.Raw())).Start(0, 0, fn) },
	"raw close":  func(l *uv.Loop, fn func()) { _ = testkit.Must(handles.NewIdle(l.Raw())).Close(fn) },
	"raw stat": func(l *uv.Loop, fn func()) {
		testkit.Must(reqs.Stat(".").Start(l.Raw(), func(fs.FileInfo, error) { fn() }))
	},
	"rejection hook": func(l *uv.Loop, fn func()) {
		l.OnUnhandledRejection(func(*uv.Rejection) { fn() })
		uv.Rejected[int](l, errors.New("nobody listens"))
	},
}

func once(on func(func()) func(), fn func()) {
	var remove func()
	remove = on(func() {
		remove()
		fn()
	})
}

// debts gives a loop everything that it must settle on its way out.
func debts(t *testing.T, l *uv.Loop) (assertPaid func()) {
	var got trace
	l.OnExit(func(error) { got.add("exit") })
	testkit.Task(l, func(tk *uv.Task) {
		defer got.add("unwound")
		t.Error("Await returned", testkit.ErrorOf(testkit.Never(l).Await(tk)))
	})
	require.NoError(t, l.Post(got.note("post")))
	require.NoError(t, testkit.Must(handles.NewIdle(l.Raw())).Close(got.note("closed")))
	testkit.Must(handles.NewTimer(l.Raw()))
	return func() { assert.ElementsMatch(t, trace{"exit", "unwound", "post", "closed"}, got) }
}

func forEachPlainCallback(t *testing.T, test func(t *testing.T, arrange func(*uv.Loop, func()))) {
	for kind, arrange := range plainCallbacks {
		t.Run(kind, func(t *testing.T) {
			testkit.NoLeaks(t)
			var assertPaid func()
			test(t, func(l *uv.Loop, fn func()) {
				assertPaid = debts(t, l)
				arrange(l, fn)
			})
			assertPaid()
		})
	}
}

func TestAnUncaughtPanicEndsTheLoop(t *testing.T) {
	forEachPlainCallback(t, func(t *testing.T, arrange func(*uv.Loop, func())) {
		var failure *uv.PanicError
		require.ErrorAs(t, uv.Run(func(l *uv.Loop) { arrange(l, explode) }), &failure)
		assert.Equal(t, errBoom, failure.Value)
		assert.Contains(t, string(failure.Stack), "uv_test.explode")
	})
}

func TestAHandlerTakesAnUncaughtPanic(t *testing.T) {
	forEachPlainCallback(t, func(t *testing.T, arrange func(*uv.Loop, func())) {
		var caught []error
		require.NoError(t, uv.Run(func(l *uv.Loop) {
			l.OnUncaught(func(err error) { caught = append(caught, err) })
			arrange(l, explode)
		}))
		require.Len(t, caught, 1)
		assert.ErrorIs(t, caught[0], errBoom)
	})
}

func TestGoexitInACallbackStillCleansUp(t *testing.T) {
	forEachPlainCallback(t, func(t *testing.T, arrange func(*uv.Loop, func())) {
		var loop *uv.Loop
		testkit.Elsewhere(func() {
			t.Error("Run returned", uv.Run(func(l *uv.Loop) {
				loop = l
				arrange(l, runtime.Goexit)
			}))
		})
		assert.ErrorIs(t, loop.Wait(), uv.ErrGoexit)
	})
}

func TestStopFromACallback(t *testing.T) {
	forEachPlainCallback(t, func(t *testing.T, arrange func(*uv.Loop, func())) {
		assert.NoError(t, uv.Run(func(l *uv.Loop) {
			arrange(l, func() {
				l.SetInterval(0, func() { t.Error("an interval ran after Stop") })
				l.NextTick(func() { t.Error("a tick ran after Stop") })
				l.Stop()
				l.Stop()
			})
		}))
	})
}

func TestGoexitInAHandlerOrOnTheWayOut(t *testing.T) {
	l := start(t)
	var got trace
	require.NoError(t, l.Post(func() {
		l.OnExit(func(error) { runtime.Goexit() })
		for range 2 {
			assert.NoError(t, l.Post(func() {
				got.add("post")
				runtime.Goexit()
			}))
		}
		uv.Resolved(l, 1).Finally(runtime.Goexit)
	}))
	assert.ErrorIs(t, l.Wait(), uv.ErrGoexit)
	assert.Equal(t, trace{"post", "post"}, got)
}

var endless = map[string]func(l *uv.Loop){
	"idle":       func(*uv.Loop) {},
	"ticks":      func(l *uv.Loop) { forever(l.NextTick) },
	"microtasks": func(l *uv.Loop) { forever(l.QueueMicrotask) },
	"immediates": func(l *uv.Loop) { forever(func(fn func()) { l.SetImmediate(fn) }) },
	"posts":      func(l *uv.Loop) { forever(func(fn func()) { _ = l.Post(fn) }) },
	"one task":   func(l *uv.Loop) { awaitForever(l) },
	"two tasks":  func(l *uv.Loop) { awaitForever(l); awaitForever(l) },
	"throwing immediates": func(l *uv.Loop) {
		l.OnUncaught(func(error) { l.SetImmediate(explode) })
		l.SetImmediate(explode)
	},
}

func forever(schedule func(func())) {
	var step func()
	step = func() { schedule(step) }
	step()
}

func awaitForever(l *uv.Loop) {
	testkit.Task(l, func(tk *uv.Task) {
		for settled := uv.Resolved(l, 0); ; {
			_, _ = settled.Await(tk)
		}
	})
}

func TestStopAndContextEndEndlessWork(t *testing.T) {
	for name, begin := range endless {
		for _, want := range []error{nil, errBoom} {
			t.Run(name, func(t *testing.T) {
				ctx, cancel := context.WithCancelCause(t.Context())
				defer cancel(nil)
				l := start(t, uv.WithContext(ctx))
				require.NoError(t, l.Post(func() { begin(l) }))
				time.Sleep(2 * time.Millisecond)
				if want == nil {
					l.Stop()
				} else {
					cancel(want)
				}
				assert.Equal(t, want, l.Wait())
				assert.Error(t, l.Context().Err())
			})
		}
	}
}

func TestAContextThatEndsWithTheLastCallbackIsReported(t *testing.T) {
	type key struct{}
	ctx, cancel := context.WithCancel(context.WithValue(t.Context(), key{}, "value"))
	var seenAtExit error
	assert.Equal(t, context.Canceled, run(t, func(l *uv.Loop) {
		assert.Equal(t, "value", l.Context().Value(key{}))
		l.OnExit(func(err error) { seenAtExit = err })
		cancel()
	}, uv.WithContext(ctx)))
	assert.Equal(t, context.Canceled, seenAtExit)
	assert.Equal(t, context.Canceled, run(t, func(*uv.Loop) { t.Error("main ran") }, uv.WithContext(ctx)))
}

func TestAnUnhandledRejectionEndsTheLoop(t *testing.T) {
	err := run(t, func(l *uv.Loop) {
		uv.Rejected[int](l, errBoom)
		l.SetImmediate(func() { t.Error("the loop went on") })
		l.OnBeforeExit(func() { t.Error("beforeExit ran") })
	})
	assert.ErrorIs(t, err, errBoom)
	assert.ErrorContains(t, err, "unhandled rejection: boom\n")

	var caught error
	require.NoError(t, run(t, func(l *uv.Loop) {
		l.OnUncaught(func(err error) { caught = err })
		uv.Rejected[int](l, errBoom)
	}))
	assert.ErrorIs(t, caught, errBoom)
}

func TestALateHandlerReportsTheSameRejection(t *testing.T) {
	var reports []*uv.Rejection
	require.NoError(t, run(t, func(l *uv.Loop) {
		record := func(r *uv.Rejection) { reports = append(reports, r) }
		l.OnUnhandledRejection(record)
		l.OnRejectionHandled(record)
		p := uv.Rejected[int](l, errBoom)
		l.SetImmediate(func() { uv.AllSettled(l, p, p) })
	}))
	require.Len(t, reports, 2)
	assert.Same(t, reports[0], reports[1])
}

func TestAPanicInTheUncaughtHandlerEndsTheLoop(t *testing.T) {
	err := run(t, func(l *uv.Loop) {
		l.OnUncaught(func(error) { panic("the handler too") })
		explode()
	})
	assert.ErrorIs(t, err, errBoom)
	assert.ErrorContains(t, err, "the handler too")
}

func TestRunRefusesMisuse(t *testing.T) {
	nothing := func(*uv.Loop) {}
	assert.ErrorIs(t, run(t, nil), libuv.ErrNilCallback)
	assert.ErrorContains(t, run(t, nothing, uv.WithCheckpoints(9)), "unknown checkpoint rule")
	assert.ErrorContains(t, testkit.ErrorOf(uv.Start(uv.WithCheckpoints(-1))), "unknown checkpoint rule")
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		assert.ErrorIs(t, uv.Run(nothing), libuv.ErrRunning)
		assert.ErrorIs(t, testkit.ErrorOf(l.Raw().Run(libuv.RunNoWait)), libuv.ErrRunning)
		assert.ErrorIs(t, l.Raw().Close(), libuv.EBUSY)
		assert.ErrorIs(t, l.Wait(), uv.ErrDeadlock)
		assert.ErrorIs(t, testkit.ErrorOf(uv.Call(t.Context(), l, func(*uv.Task) (int, error) { return 0, nil })), uv.ErrDeadlock)
	})
}

func TestTheLayersMix(t *testing.T) {
	var got trace
	require.NoError(t, run(t, func(l *uv.Loop) {
		assert.NoError(t, l.Raw().Walk(func(libuv.Handle) { t.Error("an internal handle is visible") }))
		assert.False(t, l.Raw().Alive())
		distant := l.SetTimeout(time.Hour, explode)
		assert.True(t, l.Raw().Alive())
		for range 2 {
			plainCallbacks["raw timer"](l, func() {
				got.add("timer")
				l.QueueMicrotask(got.note("microtask"))
				l.NextTick(got.note("tick"))
				distant.Stop()
			})
		}
	}))
	assert.Equal(t, trace{"timer", "tick", "microtask", "timer", "tick", "microtask"}, got)
}

func TestManyLoopsStopWithTasksSuspended(t *testing.T) {
	testkit.NoLeaks(t)
	var loops sync.WaitGroup
	for range 4 {
		loops.Go(func() {
			for range 50 {
				l, unwound := testkit.Must(uv.Start()), 0
				testkit.Must(uv.Call(t.Context(), l, func(*uv.Task) (int, error) {
					for range 5 {
						testkit.Task(l, func(tk *uv.Task) {
							defer func() { unwound++ }()
							for {
								func() {
									defer func() { _ = recover() }()
									_, _ = l.Sleep(time.Hour).Await(tk)
								}()
							}
						})
					}
					return 0, nil
				}))
				l.Stop()
				assert.NoError(t, l.Wait())
				assert.Equal(t, 5, unwound)
			}
		})
	}
	loops.Wait()
}

type lastWord struct{ say func() }

func (w *lastWord) LoopClosed() { w.say() }

func TestASharedValueHearsOfTheCloseLast(t *testing.T) {
	testkit.NoLeaks(t)
	for name, end := range map[string]func(){"return": func() {}, "panic": explode, "Goexit": runtime.Goexit} {
		var got trace
		testkit.Elsewhere(func() {
			_ = uv.Run(func(l *uv.Loop) {
				core.Shared[lastWord]((*core.Loop)(l.Raw())).say = got.note("closed")
				uv.Async(l, func(tk *uv.Task) (int, error) {
					defer got.add("unwound")
					return testkit.Never(l).Await(tk)
				})
				end()
			})
		})
		assert.Equal(t, trace{"unwound", "closed"}, got, name)
	}
}

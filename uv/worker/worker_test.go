package worker_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/worker"
)

type (
	port   = worker.Port[int, int]
	handle = worker.Worker[int, int]
)

var errBoom = errors.New("boom")

func echo(_ *uv.Loop, parent *port) { parent.OnMessage(func(n int) { _, _ = parent.Send(n) }) }

func idle(_ *uv.Loop, parent *port) { parent.OnMessage(func(int) {}) }

func run(t *testing.T, main func(l *uv.Loop)) {
	t.Helper()
	testkit.NoLeaks(t)
	require.NoError(t, uv.Run(main))
}

// A trace is a worker's events.
type trace struct {
	events       []string
	failure, end error
}

func (tr *trace) follow(w *handle) *handle {
	note := func(event any) { tr.events = append(tr.events, fmt.Sprint(event)) }
	w.OnOnline(func() { note("online") })
	w.OnMessage(func(n int) { note(n) })
	w.OnError(func(err error) { note("error"); tr.failure = err })
	w.OnExit(func(err error) { note("exit"); tr.end = err })
	return w
}

func TestEachWayToEnd(t *testing.T) {
	for kind, c := range map[string]struct {
		end  func(l *uv.Loop)
		want error
	}{
		"out of work":    {end: func(*uv.Loop) {}},
		"stop":           {end: func(l *uv.Loop) { l.Hold(); l.Stop() }},
		"panic":          {func(*uv.Loop) { panic(errBoom) }, errBoom},
		"panic in timer": {func(l *uv.Loop) { l.SetTimeout(0, func() { panic(errBoom) }) }, errBoom},
		"rejection":      {func(l *uv.Loop) { uv.Rejected[int](l, errBoom) }, errBoom},
		"wrapped exit":   {func(l *uv.Loop) { uv.Rejected[int](l, worker.ErrTerminated) }, worker.ErrTerminated},
		"Goexit":         {func(*uv.Loop) { runtime.Goexit() }, uv.ErrGoexit},
	} {
		var tr trace
		run(t, func(l *uv.Loop) {
			tr.follow(worker.Start(l, func(l *uv.Loop, parent *port) {
				testkit.Must(parent.Send(1))
				l.OnExit(func(error) { testkit.Must(parent.Send(2)) })
				c.end(l)
			}))
		})
		want := []string{"online", "1", "2", "exit"}
		if c.want != nil {
			want = []string{"online", "1", "2", "error", "exit"}
		}
		assert.Equal(t, want, tr.events, kind)
		assert.ErrorIs(t, tr.failure, c.want, kind)
		assert.Equal(t, tr.failure, tr.end, kind)
	}
}

func TestAnErrorThatNobodyHearsIsUncaught(t *testing.T) {
	testkit.NoLeaks(t)
	fail := func(*uv.Loop, *port) { panic(errBoom) }
	err := uv.Run(func(l *uv.Loop) { worker.Start(l, fail).OnExit(func(error) { t.Error("exit") }) })
	assert.ErrorIs(t, err, errBoom)
	assert.ErrorContains(t, err, t.Name()+".func1", "the worker's own stack")

	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		w := worker.Start(l, fail)
		for range 2 { // before the exit and after it
			assert.ErrorIs(t, testkit.ErrorOf(w.Wait().Await(tk)), errBoom)
		}
	})
}

func TestOptionsAreThoseOfTheWorkersLoop(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	for _, want := range [][]string{{"online", "error", "exit"}, {"error", "exit"}} {
		var tr trace
		run(t, func(l *uv.Loop) {
			tr.follow(worker.Start(l, idle, uv.WithContext(ctx))).OnOnline(func() { cancel(errBoom) })
		})
		assert.Equal(t, want, tr.events)
		assert.ErrorIs(t, tr.failure, errBoom)
	}
}

func TestTerminate(t *testing.T) {
	for kind, main := range map[string]func(l *uv.Loop, parent *port){
		"listening": idle,
		"timer":     func(l *uv.Loop, _ *port) { l.SetInterval(time.Hour, func() {}) },
		"endless ticks": func(l *uv.Loop, _ *port) {
			var again func()
			again = func() { l.NextTick(again) }
			again()
		},
		"watching its context": func(l *uv.Loop, _ *port) { <-l.Context().Done() },
		"sending": func(_ *uv.Loop, parent *port) {
			for testkit.ErrorOf(parent.Send(0)) == nil {
				time.Sleep(time.Millisecond)
			}
		},
	} {
		for _, atOnce := range []bool{true, false} {
			var tr trace
			testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
				w := tr.follow(worker.Start(l, main))
				if !atOnce {
					online, r := uv.WithResolvers[bool](l)
					w.OnOnline(func() { r.Resolve(true) })
					testkit.Must(online.Await(tk))
				}
				exited := w.Terminate()
				w.Unref()
				assert.ErrorIs(t, testkit.ErrorOf(w.Send(1)), worker.ErrClosed)
				testkit.Must(uv.All(l, exited, w.Terminate()).Await(tk))
				assert.Equal(t, "exit", tr.events[len(tr.events)-1])
				testkit.Must(w.Terminate().Await(tk))
			})
			assert.NoError(t, tr.failure, kind)
			assert.ErrorIs(t, tr.end, worker.ErrTerminated, kind)
		}
	}
}

func TestRefAndUnref(t *testing.T) {
	var tr trace
	run(t, func(l *uv.Loop) {
		w := worker.Start(l, idle)
		w.Unref()
		w.Unref()
		w.OnMessage(func(int) {})
		w.OnExit(func(error) { t.Error("the parent's end is not an exit") })
	})
	run(t, func(l *uv.Loop) {
		w := tr.follow(worker.Start(l, func(l *uv.Loop, _ *port) { l.Sleep(20 * time.Millisecond) }))
		w.Unref()
		w.Ref()
		w.OnExit(func(error) { w.Ref() })
	})
	assert.Equal(t, []string{"online", "exit"}, tr.events)
}

func TestWorkersEndWithTheirParentAndAreWaitedFor(t *testing.T) {
	for kind, end := range map[string]func(l *uv.Loop){
		"out of work":   func(*uv.Loop) {},
		"stop":          (*uv.Loop).Stop,
		"panic":         func(*uv.Loop) { panic(errBoom) },
		"Goexit":        func(*uv.Loop) { runtime.Goexit() },
		"exit hook too": func(l *uv.Loop) { l.OnExit(func(error) { worker.Start(l, idle); panic(errBoom) }) },
	} {
		testkit.NoLeaks(t)
		const workers = 4 // two children, each with a child
		var ended atomic.Int32
		started, stopped := make(chan struct{}, workers), make(chan struct{})
		var stops atomic.Int32
		linger := func(l *uv.Loop, parent *port) {
			idle(l, parent)
			l.OnExit(func(error) { time.Sleep(5 * time.Millisecond); ended.Add(1) })
			started <- struct{}{}
		}
		testkit.Elsewhere(func() {
			_ = uv.Run(func(l *uv.Loop) {
				for range 2 {
					worker.Start(l, func(l *uv.Loop, parent *port) {
						worker.Start(l, linger)
						l.OnExit(func(error) { // neither can end until both have been stopped
							if stops.Add(1) == 2 {
								close(stopped)
							}
							<-stopped
						})
						linger(l, parent)
					}).Unref()
				}
				for range workers {
					<-started
				}
				end(l)
			})
		})
		assert.EqualValues(t, workers, ended.Load(), kind)
	}
}

func TestAParentThatEndsFreesAWorkerThatWaitsForIt(t *testing.T) {
	var err error
	run(t, func(parent *uv.Loop) {
		worker.Start(parent, func(*uv.Loop, *port) {
			_, err = uv.Call(context.Background(), parent, func(tk *uv.Task) (struct{}, error) {
				parent.SetImmediate(parent.Stop)
				return parent.Sleep(time.Hour).Await(tk)
			})
		})
	})
	assert.ErrorIs(t, err, uv.ErrStopped)
}

func TestMisuse(t *testing.T) {
	var w *handle
	var loop *uv.Loop
	run(t, func(l *uv.Loop) {
		loop = l
		assert.ErrorIs(t, testkit.PanicOf(func() { worker.Start[int, int](l, nil) }), libuv.ErrNilCallback)
		assert.ErrorIs(t, testkit.PanicOf(func() { worker.StartWith[int, int, int](l, 0, nil) }), libuv.ErrNilCallback)
		w = worker.Start(l, func(_ *uv.Loop, parent *port) {
			assert.ErrorIs(t, testkit.PanicOf(func() { l.NextTick(func() {}) }), uv.ErrWrongGoroutine)
			testkit.Elsewhere(func() {
				assert.ErrorIs(t, testkit.ErrorOf(parent.Send(1)), uv.ErrWrongGoroutine)
				for _, call := range []func(){parent.Close, parent.Unref, func() { parent.OnMessage(func(int) {}) }, func() { parent.Flush() }} {
					assert.ErrorIs(t, testkit.PanicOf(call), uv.ErrWrongGoroutine)
				}
			})
		})
		assert.ErrorIs(t, testkit.PanicOf(func() { w.OnMessage(nil) }), libuv.ErrNilCallback)
		testkit.Elsewhere(func() { assert.ErrorIs(t, testkit.PanicOf(func() { w.Terminate() }), uv.ErrWrongGoroutine) })
	})
	assert.ErrorIs(t, testkit.ErrorOf(w.Send(1)), uv.ErrStopped)
	assert.ErrorIs(t, testkit.PanicOf(func() { worker.Start(loop, idle) }), uv.ErrStopped)
	assert.NotPanics(t, w.Unref)
	assert.ErrorContains(t, testkit.PanicOf(func() { new(handle).OnMessage(func(int) {}) }), "zero value")
}

package uvjs_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/dop251/goja"
	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvjs"
)

// Each of these calls started once, and never yields.
var endlessScripts = map[string]string{
	"a loop":           `started(); for (;;) try { for (;;); } catch {} finally { continue }`,
	"a timer":          `setTimeout(() => { started(); for (;;); })`,
	"a promise job":    `(async () => { await 0; started(); for (;;); })()`,
	"endless jobs":     `(async () => { await 0; started(); for (;;) await 0 })()`,
	"endless ticks":    `process.nextTick(started); (function again() { process.nextTick(again) })()`,
	"a listener":       `process.on('uncaughtException', () => { started(); for (;;); }); setTimeout(() => { throw 1 })`,
	"an error's text":  `setTimeout(() => { throw Object.assign(new Error(), { toString() { started(); for (;;); } }) })`,
	"endless refusals": `process.on('unhandledRejection', () => Promise.reject()); Promise.reject(); process.once('unhandledRejection', started)`,
}

func TestAScriptThatNeverYieldsIsInterruptedAndOthersGoOn(t *testing.T) {
	errLate := errors.New("too late")
	for name, source := range endlessScripts {
		for _, want := range []error{uvjs.ErrStopped, errLate} {
			var ended error
			got := inVirtualTime(t, func(l *uv.Loop, out *transcript) {
				ctx, cancel := context.WithCancelCause(t.Context())
				r := out.newRuntime(l, uvjs.WithContext(ctx))
				stop := map[error]func(){uvjs.ErrStopped: r.Stop, errLate: func() { cancel(errLate) }}[want]
				r.OnExit(func(err error) { ended = err })
				assert.NoError(t, r.VM().Set("started", func() { go stop() }))
				eval(r, `setInterval(log, 1e3, 'leaked')`)
				other := out.newRuntime(l)
				eval(other, schedulesEverything+`setTimeout(schedule, 5)`)
				if _, err := r.RunString(source); err != nil {
					assert.ErrorIs(t, err, want, name)
				}
			})
			assert.ErrorIs(t, ended, want, name)
			assert.Equal(t, nodesOrder, got, name)
		}
	}
}

func TestTheLoopsEndInterruptsAScript(t *testing.T) {
	for name, source := range endlessScripts {
		var ended error
		inVirtualTime(t, func(l *uv.Loop, out *transcript) {
			r := out.newRuntime(l)
			r.OnExit(func(err error) { ended = err })
			assert.NoError(t, r.VM().Set("started", func() { go l.Stop() }))
			r.Report(testkit.ErrorOf(r.RunString(source)))
		})
		assert.ErrorIs(t, ended, uv.ErrStopped, name)
	}
}

func TestATimeoutOfTheLoopInterruptsTheScriptThatHoldsItUp(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		ctx, cancel := l.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		r, err := uvjs.New(l, uvjs.WithContext(ctx))
		if err == nil {
			_, err = r.RunString(`for (;;);`)
		}
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestTheHostsOwnInterruptEndsOnlyItsCall(t *testing.T) {
	got := inVirtualTime(t, func(l *uv.Loop, out *transcript) {
		r := out.newRuntime(l)
		assert.NoError(t, r.VM().Set("interrupt", func() { r.VM().Interrupt("enough") }))
		_, err := r.RunString(`Promise.resolve('job').then(log); interrupt(); for (;;);`)
		assert.ErrorAs(t, err, new(*goja.InterruptedError))
		assert.ErrorContains(t, testkit.ErrorOf(r.RunString(`(function f() { f() })()`)), "RangeError")
		eval(r, `log('alive')`)
	})
	assert.Equal(t, "alive|job", got)
}

func TestCloseDropsAllThatTheScriptWaitsFor(t *testing.T) {
	got := inVirtualTime(t, func(l *uv.Loop, out *transcript) {
		r := out.newRuntime(l)
		r.OnExit(func(err error) {
			assert.NoError(t, err)
			out.note("exit hook")
		})
		eval(r, schedulesEverything+`schedule(); setInterval(log, 1, 'no'); Promise.reject(1); process.on('exit', log)`)
		r.FromPromise(eval(r, `new Promise(() => {})`)).OnSettled(func(_ goja.Value, err error) { out.note(err.Error()) })
		uvjs.ToPromise(r, uv.Rejected[int](l, assert.AnError))
		r.Close()
		r.Close()
		out.note("closed")
		assert.Error(t, r.Context().Err())
		assert.ErrorIs(t, testkit.ErrorOf(r.RunString(`log('no')`)), uvjs.ErrClosed)
		for range 2 { // goja forgets an interrupt once it has reported it
			assert.ErrorIs(t, testkit.ErrorOf(r.VM().RunString(`setTimeout(log, 1, 'no')`)), uvjs.ErrClosed)
			assert.ErrorIs(t, testkit.ErrorOf(r.VM().RunString(`1`)), uvjs.ErrClosed)
		}
	})
	assert.Equal(t, "call|exit hook|closed|"+uvjs.ErrClosed.Error(), got)
}

func TestAPanicInGoEndsOnlyTheRuntimeThatCalledIt(t *testing.T) {
	for _, source := range []string{`try { crash() } catch { log('no') }`, `setTimeout(crash)`, `Promise.resolve().then(crash)`} {
		_, err := outcomeOf(t, source, uvjs.WithSetUp(func(r *uvjs.Runtime) error {
			return r.VM().Set("crash", func() { panic(assert.AnError) })
		}))
		assert.ErrorAs(t, err, new(*uv.PanicError), source)
		assert.ErrorIs(t, err, assert.AnError, source)
	}
}

func TestAGoexitInsideACallEndsTheRuntime(t *testing.T) {
	var ended error
	inVirtualTime(t, func(l *uv.Loop, out *transcript) {
		r := out.newRuntime(l)
		r.OnExit(func(err error) { ended = err })
		assert.NoError(t, r.VM().Set("quit", runtime.Goexit))
		l.Async(func(*uv.Task) error { return testkit.ErrorOf(r.RunString(`quit()`)) }).OnSettled(func(struct{}, error) {})
	})
	assert.ErrorIs(t, ended, uv.ErrGoexit)
}

func TestAnInterruptHasTheScriptsStack(t *testing.T) {
	inVirtualTime(t, func(l *uv.Loop, out *transcript) {
		r := out.newRuntime(l)
		assert.NoError(t, r.VM().Set("stop", r.Stop))
		_, err := r.RunScript("test.js", `(function stuck() { stop(); for (;;); })()`)
		assert.ErrorContains(t, err, "at stuck (test.js:1:")
	})
}

func TestIdleRuntimesHaveNoGoroutinesAndClosedOnesNoMemory(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		start := func(n int) (all []*uvjs.Runtime) {
			for range n {
				r := testkit.Must(uvjs.New(l))
				eval(r, `new Promise((resolve) => setTimeout(resolve, 1e9)).then(() => {})`)
				all = append(all, r)
			}
			testkit.Must(l.Sleep(0).Await(tk))
			return all
		}
		start(1)[0].Close()
		goroutines, heap := runtime.NumGoroutine(), testkit.LiveHeap()
		all := start(500)
		assert.LessOrEqual(t, runtime.NumGoroutine(), goroutines+testkit.PassingGoroutines)
		for _, r := range all {
			r.Close()
		}
		clear(all)
		testkit.Must(l.Sleep(0).Await(tk))
		assert.Less(t, testkit.LiveHeap()-heap, int64(1<<20))
	})
}

// A lockedWriter is a logger that holds its lock while it writes.
type lockedWriter struct {
	mu sync.Mutex
	l  *uv.Loop
	transcript
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if tk := w.l.CurrentTask(); tk != nil { // as a socket does when its peer is slow
		testkit.Must(w.l.Sleep(time.Second).Await(tk))
	}
	return w.transcript.Write(p)
}

func TestScriptsOfTwoTasksShareASlowWriterWithALock(t *testing.T) {
	var w lockedWriter
	inVirtualTime(t, func(l *uv.Loop, out *transcript) {
		w.l = l
		for range 2 {
			testkit.Task(l, func(*uv.Task) { eval(out.newRuntime(l, uvjs.WithOutput(&w, &w)), `log(1); setTimeout(log, 1, 2)`) })
		}
	})
	assert.Equal(t, "1|1|2|2", w.String())
}

func TestMisuseGetsAnError(t *testing.T) {
	var kept *uvjs.Runtime
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		for _, opt := range []uvjs.Option{
			nil, uvjs.WithContext(nil), uvjs.WithOutput(nil, nil), uvjs.WithModule(uvjs.Module{}), uvjs.WithSetUp(nil), //nolint:staticcheck // on purpose
			uvjs.WithSetUp(func(*uvjs.Runtime) error { return assert.AnError }),
		} {
			assert.Error(t, testkit.ErrorOf(uvjs.New(l, opt)))
		}
		kept = testkit.Must(uvjs.New(l))
		assert.ErrorIs(t, kept.Do(nil), libuv.ErrNilCallback)
		assert.ErrorContains(t, testkit.ErrorOf(kept.Call(nil)), "not a function")
		assert.Error(t, testkit.ErrorOf(new(uvjs.Runtime).RunString(`1`)))
		testkit.Elsewhere(func() {
			assert.ErrorIs(t, testkit.ErrorOf(kept.RunString(`1`)), uv.ErrWrongGoroutine)
			assert.ErrorIs(t, testkit.ErrorOf(uvjs.New(l)), uv.ErrWrongGoroutine)
		})
	})
	assert.ErrorIs(t, testkit.ErrorOf(kept.RunString(`1`)), uv.ErrStopped)
	kept.Stop()
	kept.Close()
	assert.ErrorIs(t, uvjs.Run(nil), libuv.ErrNilCallback)
}

package uvjs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/dop251/goja"
	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvjs"
)

// The first job has no handler, so goja runs it without a word to its tracker.
const schedulesEverything = `function schedule() {
	setImmediate(() => log('immediate'));
	Promise.resolve().catch(log).then(() => { log('second job'); process.nextTick(log, 'late tick'); });
	queueMicrotask(() => log('first job'));
	process.nextTick(() => { log('tick'); queueMicrotask(() => log('job of tick')); });
	log('call');
}`

const nodesOrder = "call|tick|first job|job of tick|second job|late tick|immediate"

func TestEveryWayIntoJavaScriptKeepsNodesOrder(t *testing.T) {
	ways := map[string]func(r *uvjs.Runtime, vm *goja.Runtime){
		"RunString": func(r *uvjs.Runtime, _ *goja.Runtime) { eval(r, `schedule()`) },
		"Call":      func(r *uvjs.Runtime, vm *goja.Runtime) { testkit.Must(r.Call(vm.Get("schedule"))) },
		"Do": func(r *uvjs.Runtime, _ *goja.Runtime) {
			assert.NoError(t, r.Do(func(vm *goja.Runtime) error { return testkit.ErrorOf(vm.RunString(`schedule()`)) }))
		},
		"goja's RunString": func(_ *uvjs.Runtime, vm *goja.Runtime) { testkit.Must(vm.RunString(`schedule()`)) },
		"goja's New":       func(_ *uvjs.Runtime, vm *goja.Runtime) { testkit.Must(vm.New(vm.Get("schedule"))) },
		"goja's ExportTo": func(_ *uvjs.Runtime, vm *goja.Runtime) {
			var schedule func()
			assert.NoError(t, vm.ExportTo(vm.Get("schedule"), &schedule))
			schedule()
		},
	}
	places := map[string]func(l *uv.Loop, fn func()){
		"main":    func(_ *uv.Loop, fn func()) { fn() },
		"a post":  func(l *uv.Loop, fn func()) { assert.NoError(t, l.Post(fn)) },
		"a timer": func(l *uv.Loop, fn func()) { l.SetTimeout(time.Second, fn) },
		"a tick":  func(l *uv.Loop, fn func()) { l.SetImmediate(func() { l.NextTick(fn) }) },
		"a task":  func(l *uv.Loop, fn func()) { l.SetImmediate(func() { testkit.Task(l, func(*uv.Task) { fn() }) }) },
	}
	for way, enter := range ways {
		for place, at := range places {
			got := inVirtualTime(t, func(l *uv.Loop, out *transcript) {
				r := out.newRuntime(l)
				vm := r.VM()
				eval(r, schedulesEverything)
				at(l, func() { enter(r, vm) })
			})
			assert.Equal(t, nodesOrder, got, "%s in %s", way, place)
		}
	}
}

// randomCode returns statements that queue ticks and all kinds of promise job.
func randomCode(random *rand.Rand, depth int) string {
	forms := []string{
		`process.nextTick(() => { %s });`, `queueMicrotask(() => { %s });`, `Promise.resolve().catch(log).then(() => { %s });`,
		`Promise.resolve({ then() { %s } });`, `(async () => Promise.resolve())().then(() => { %s });`, `(async () => { await 0; %s })();`,
	}
	var code strings.Builder
	fmt.Fprintf(&code, "log(%d);", random.IntN(1000))
	for range random.IntN(depth + 1) {
		fmt.Fprintf(&code, forms[random.IntN(len(forms))], randomCode(random, depth-1))
	}
	return code.String()
}

func TestADirectCallHasTheOrderOfAnyOther(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		sources := []string{randomCode(random, 4), randomCode(random, 4), randomCode(random, 4)}
		trace := func(direct bool) string {
			var out transcript
			assert.NoError(t, uv.Run(func(l *uv.Loop) {
				r := out.newRuntime(l)
				eval(r, `process`)
				run := map[bool]func(string) (goja.Value, error){false: r.RunString, true: r.VM().RunString}[direct]
				for _, source := range sources {
					assert.NoError(t, l.Post(func() { testkit.Must(run(source)) }))
				}
			}))
			return out.String()
		}
		assert.Equal(t, trace(false), trace(true), sources)
	}
}

func TestAPromiseThatIsResolvedInAPostRunsItsHandlers(t *testing.T) {
	got := inVirtualTime(t, func(l *uv.Loop, out *transcript) {
		r := out.newRuntime(l)
		p, resolve, _ := r.VM().NewPromise()
		assert.NoError(t, r.VM().Set("p", p))
		eval(r, `p.then((v) => { log(v); setImmediate(log, 'immediate'); process.nextTick(log, 'tick'); }).then(() => log('next'))`)
		release := l.Hold()
		go func() {
			defer release()
			assert.NoError(t, l.Post(func() { assert.NoError(t, resolve("value")) }))
		}()
	})
	assert.Equal(t, "value|next|tick|immediate", got)
}

func TestGoAndScriptsShareTheLoopsQueues(t *testing.T) {
	got := inVirtualTime(t, func(l *uv.Loop, out *transcript) {
		a, b := out.newRuntime(l), out.newRuntime(l)
		l.SetTimeout(time.Second, func() {
			eval(a, `Promise.resolve('a job').then(log); process.nextTick(log, 'a tick'); setTimeout(log, 5, 'a timer')`)
			l.NextTick(func() { out.note("go tick") })
			l.QueueMicrotask(func() { out.note("go job") })
			l.SetTimeout(5*time.Millisecond, func() { out.note("go timer") })
			eval(b, `Promise.resolve('b job').then(log); process.nextTick(log, 'b tick'); setTimeout(log, 5, 'b timer')`)
			out.note("end")
		})
	})
	assert.Equal(t, "end|a tick|go tick|b tick|a job|go job|b job|a timer|go timer|b timer", got)
}

func TestANativeHandlerThatCallsBackLetsNoJobJumpTheQueue(t *testing.T) {
	got := inVirtualTime(t, func(l *uv.Loop, out *transcript) {
		r := out.newRuntime(l)
		assert.NoError(t, r.VM().Set("native", func(fn goja.Value) { testkit.Must(r.Call(fn)) }))
		eval(r, `
			Promise.resolve().then(() => {}).then(() => log(4));
			Promise.resolve(() => log(1)).then(native);
			Promise.resolve(() => log(5)).then(queueMicrotask);
			Promise.resolve('events').then(require);
			Promise.resolve(2).then(console.log);
			Promise.resolve().then(() => log(3));`)
	})
	assert.Equal(t, "1|2|3|4|5", got)
}

func TestPromisesConvertBothWays(t *testing.T) {
	got := inVirtualTime(t, func(l *uv.Loop, out *transcript) {
		r := out.newRuntime(l)
		assert.NoError(t, r.VM().Set("sleep", func() goja.Value { return uvjs.ToPromise(r, l.Sleep(time.Second)) }))
		assert.NoError(t, r.VM().Set("read", func() goja.Value { return uvjs.ToPromise(r, uvfs.ReadFile(l, t.TempDir()+"/none")) }))
		testkit.Task(l, func(tk *uv.Task) {
			for _, source := range []string{`sleep()`, `7`, `null`, `({ then: (f) => f('thenable') })`, `read().catch((e) => e.code)`} {
				out.note(testkit.Must(r.Await(tk, eval(r, source))).String())
			}
			assert.ErrorIs(t, testkit.ErrorOf(r.Await(tk, eval(r, `read()`))), fs.ErrNotExist)

			assert.EqualError(t, testkit.ErrorOf(r.Await(tk, eval(r, `Promise.reject()`))), "undefined")

			_, err := r.Await(tk, eval(r, `(async function fails() { await 0; throw new TypeError('no') })()`))
			thrown, _ := errors.AsType[*uvjs.Error](err)
			assert.EqualError(t, thrown, "TypeError: no\n    at fails (test.js:1:42)")
			assert.Same(t, thrown.Value, r.NewError(err))
		})
	})
	assert.Equal(t, "undefined|7|null|thenable|ENOENT", got)
}

func TestATaskCannotSuspendInsideAScript(t *testing.T) {
	got := inVirtualTime(t, func(l *uv.Loop, out *transcript) {
		r := out.newRuntime(l)
		testkit.Task(l, func(tk *uv.Task) {
			assert.NoError(t, r.VM().Set("sleep", func() error {
				assert.Nil(t, l.CurrentTask())
				return testkit.ErrorOf(l.Sleep(time.Second).Await(tk))
			}))
			assert.ErrorContains(t, testkit.ErrorOf(r.RunString(`sleep()`)), "cannot wait inside a call from a script")
			testkit.Must(l.Sleep(time.Second).Await(tk))
			out.note("slept")
		})
	})
	assert.Equal(t, "slept", got)
}

func TestALocalFollowsAScriptThroughItsCallbacks(t *testing.T) {
	var user uv.Local[string]
	got := inVirtualTime(t, func(l *uv.Loop, out *transcript) {
		r := out.newRuntime(l)
		assert.NoError(t, r.VM().Set("who", func() string { name, _ := user.Get(l); return name }))
		eval(r, `const gate = new Promise((open) => setTimeout(open, 5));
			async function serve() { await gate; log(who()); setTimeout(() => process.nextTick(() => log(who()))) }`)
		user.Run(l, "ann", func() { eval(r, `serve()`) })
		user.Run(l, "bob", func() { eval(r, `serve()`) })
		eval(r, `gate.then(() => log('[' + who() + ']'))`)
	})
	assert.Equal(t, "ann|bob|[]|ann|bob", got)
}

func TestAsyncLocalStorage(t *testing.T) {
	const prelude = `const { AsyncLocalStorage } = require('node:async_hooks'), a = new AsyncLocalStorage(), show = () => log(a.getStore());`
	scriptsPrint(t, map[string]struct{ source, want string }{
		"follows callbacks": {prelude + `
			a.run(1, () => { setTimeout(show); process.nextTick(show); queueMicrotask(show); });
			a.run(2, async () => { await 0; show(); a.exit(show); });
			show()`, "undefined|1|1|2|undefined|1"},
		"enterWith ends with its callback": {prelude + `
			process.nextTick(() => { a.enterWith(1); setImmediate(show); }); process.nextTick(show);
			queueMicrotask(() => a.enterWith(2)); queueMicrotask(show)`, "undefined|undefined|1"},
		"bind and snapshot": {prelude + `
			const [bound, run] = a.run(1, () => [AsyncLocalStorage.bind(show), AsyncLocalStorage.snapshot()]);
			a.run(2, () => { bound(); run(show); show(); })`, "1|1|2"},
		"reaches the listeners of errors": {prelude + `
			process.on('unhandledRejection', show).on('uncaughtException', show);
			a.run(1, () => Promise.reject()); a.run(2, () => setTimeout(() => { throw 0 }))`, "1|2"},
	})
}

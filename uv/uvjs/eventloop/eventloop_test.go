package eventloop_test

import (
	"encoding/base64"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/console"
	"github.com/dop251/goja_nodejs/require"
	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv/uvjs/eventloop"
)

// newLoop returns a loop whose scripts print to a list, and survive their errors silently.
func newLoop(t *testing.T) (loop *eventloop.EventLoop, printed *[]string) {
	testkit.NoLeaks(t)
	printed = new([]string)
	note := func(line string) { *printed = append(*printed, line) }
	registry := require.NewRegistry(require.WithLoader(func(path string) ([]byte, error) {
		if path != "answer.js" {
			return nil, require.ModuleFileDoesNotExistError
		}
		return []byte(`module.exports = 42`), nil
	}))
	registry.RegisterNativeModule(console.ModuleName, console.RequireWithPrinter(console.StdPrinter{StdoutPrint: note, StderrPrint: note}))
	return eventloop.NewEventLoop(eventloop.WithRegistry(registry)), printed
}

func script(source string) func(*goja.Runtime) {
	return func(vm *goja.Runtime) { testkit.Must(vm.RunString(source)) }
}

func nothing(*goja.Runtime) {}

func TestACallIntoGojaEndsWithItsTicksAndThenItsJobs(t *testing.T) {
	loop, printed := newLoop(t)
	loop.Run(func(vm *goja.Runtime) {
		result := testkit.Must(vm.RunString(`
			Promise.resolve().catch(() => {}).then(() => console.log('third'));
			Promise.resolve('second').then(console.log);
			process.nextTick(console.log, 'first');
			(async () => await require('./answer'))()`))
		assert.EqualValues(t, 42, result.Export().(*goja.Promise).Result().Export())
	})
	assert.Equal(t, []string{"first", "second", "third"}, *printed)
}

func TestRequireAsksTheRegistryAndThenTheBuiltIns(t *testing.T) {
	loop, printed := newLoop(t)
	loop.Run(script(`
		console.log(typeof require('node:events'), typeof require('timers/promises').setTimeout);
		try { require('./none') } catch (e) { console.log(e.code) }`))
	assert.Equal(t, []string{"function function", "MODULE_NOT_FOUND"}, *printed)

	eventloop.NewEventLoop(eventloop.EnableConsole(false)).Run(func(vm *goja.Runtime) { assert.Nil(t, vm.Get("console")) })
}

func TestTimersAndStoresOutliveAStop(t *testing.T) {
	loop, printed := newLoop(t)
	loop.Run(func(vm *goja.Runtime) {
		assert.NoError(t, vm.Set("stop", loop.StopNoWait))
		script(`
			const storage = new (require('async_hooks').AsyncLocalStorage)();
			let open, beats = 0;
			storage.run('kept', () => new Promise((resolve) => { open = resolve }).then(() => setTimeout(() => console.log(storage.getStore()))));
			var long = setTimeout(() => console.log('no'), 1e7);
			setImmediate(() => { stop(); setImmediate(() => {
				setInterval(function () { stop(); if (++beats === 3) { this.close(); long.close(); open() } }, 1);
			}) })`)(vm)
	})
	assert.Equal(t, 2, loop.Stop())
	for loop.Stop() > 0 {
		loop.Run(nothing)
	}
	assert.Equal(t, []string{"kept"}, *printed)
}

func TestWhatIsScheduledBetweenRunsWaitsForTheNext(t *testing.T) {
	loop, printed := newLoop(t)
	var vm *goja.Runtime
	loop.Run(func(given *goja.Runtime) { vm = given })
	script(`setImmediate(() => setTimeout(console.log, 1, 'timer')); process.nextTick(console.log, 'tick'); setTimeout(() => {}).refresh()`)(vm)
	loop.ClearTimeout(loop.SetTimeout(script(`console.log('no')`), 0))
	loop.RunOnLoop(script(`console.log('job')`))
	assert.Empty(t, *printed)
	loop.Run(script(`console.log('run')`))
	assert.Equal(t, []string{"run", "tick", "job", "timer"}, *printed)
}

func TestGoTimersCanBeClearedFromAnywhere(t *testing.T) {
	loop, _ := newLoop(t)
	beats := 0
	var interval *eventloop.Interval
	interval = loop.SetInterval(func(*goja.Runtime) {
		beats++
		loop.StopNoWait()
		if beats == 3 {
			testkit.Elsewhere(func() { loop.ClearInterval(interval) })
		}
	}, 0)
	loop.Run(func(vm *goja.Runtime) {
		assert.NoError(t, vm.Set("timer", loop.SetTimeout(nothing, time.Hour)))
		script(`clearTimeout(timer); clearTimeout(); clearTimeout(null)`)(vm)
	})
	for loop.Stop() > 0 {
		loop.Run(nothing)
	}
	assert.Equal(t, 3, beats)
}

func TestNoJobIsLostOrReorderedWhileTheLoopStopsAndStarts(t *testing.T) {
	loop, _ := newLoop(t)
	const writers, each = 2, 2000
	var seen [writers]int
	var posting sync.WaitGroup
	for writer := range writers {
		posting.Go(func() {
			for i := range each {
				assert.True(t, loop.RunOnLoop(func(*goja.Runtime) {
					assert.Equal(t, i, seen[writer])
					seen[writer]++
				}))
				runtime.Gosched()
			}
		})
	}
	for range 20 {
		loop.Start()
		loop.Stop()
	}
	posting.Wait()
	loop.Terminate()
	assert.Equal(t, [writers]int{each, each}, seen)
}

func TestTerminateClearsTimersAndRefusesMoreUntilTheNextStart(t *testing.T) {
	loop, printed := newLoop(t)
	loop.Start()
	assert.Panics(t, loop.Start)
	loop.RunOnLoop(script(`var kept = 'state'; setInterval(() => {}, 1)`))
	loop.SetInterval(nothing, time.Millisecond)
	loop.RunOnLoop(func(*goja.Runtime) { assert.Panics(t, loop.Terminate) })
	assert.Equal(t, 2, loop.Stop())
	loop.RunOnLoop(script(`console.log('last'); setInterval(() => {}, 1)`))
	loop.Terminate()
	assert.Zero(t, loop.Stop())
	assert.False(t, loop.RunOnLoop(nothing))
	assert.Nil(t, loop.SetTimeout(nothing, 0))
	assert.Nil(t, loop.SetInterval(nothing, 0))
	loop.Run(script(`console.log(kept)`))
	assert.Equal(t, []string{"last", "state"}, *printed)
}

func TestTheLoopGoesOnAfterAThrowOrAnInterrupt(t *testing.T) {
	loop, printed := newLoop(t)
	loop.Run(func(vm *goja.Runtime) {
		assert.NoError(t, vm.Set("interrupt", func() { go vm.Interrupt("enough") }))
		script(`
			process.on('uncaughtException', (e) => console.log(e));
			setTimeout(() => { throw 'thrown' });
			setTimeout(() => { interrupt(); for (;;); });
			setTimeout(async () => { await 0; interrupt(); for (;;); });
			setTimeout(() => { Promise.resolve('job').then(console.log); process.nextTick(console.log, 'tick') })`)(vm)
	})
	assert.Equal(t, []string{"thrown", "tick", "job"}, *printed)
}

func TestAPanicReachesTheCallerOfRun(t *testing.T) {
	loop, printed := newLoop(t)
	crash := func(*goja.Runtime) { panic("crash") }
	assert.PanicsWithValue(t, "crash", func() { loop.Run(crash) })
	loop.RunOnLoop(func(vm *goja.Runtime) {
		assert.NoError(t, vm.Set("crash", func() { crash(nil) }))
		script(`setTimeout(crash)`)(vm)
	})
	assert.PanicsWithValue(t, "crash", loop.StartInForeground)
	loop.Run(script(`console.log('again'); setInterval(process.exit)`))
	assert.False(t, loop.RunOnLoop(nothing))
	loop.Run(func(vm *goja.Runtime) {
		assert.Error(t, testkit.ErrorOf(vm.RunString(`setInterval(() => {}); process.exit()`)))
	})
	assert.Equal(t, []string{"again"}, *printed)
}

func TestALoopRunsInsideAnothersCallback(t *testing.T) {
	inner, printed := newLoop(t)
	eventloop.NewEventLoop().Run(func(*goja.Runtime) { inner.Run(script(`setTimeout(console.log, 1, 'inner')`)) })
	assert.Equal(t, []string{"inner"}, *printed)
}

func TestRequireAndTheGlobalsAgree(t *testing.T) {
	loop, printed := newLoop(t)
	loop.Run(script(`console.log(Buffer === require('buffer').Buffer, URL === require('node:url').URL, typeof require('util').promisify)`))
	assert.Equal(t, []string{"true true function"}, *printed)
}

func TestAMissingModuleIsTheRegistrysError(t *testing.T) {
	loop, _ := newLoop(t)
	loop.Run(func(vm *goja.Runtime) {
		assert.ErrorIs(t, testkit.ErrorOf(vm.RunString(`require('./none')`)), require.InvalidModuleError)
		assert.ErrorIs(t, testkit.ErrorOf(vm.RunString(`require('node:none')`)), require.NoSuchBuiltInModuleError)
	})
}

func TestAConsoleMayBeAValueOfGo(t *testing.T) {
	var text strings.Builder
	methods := map[string]any{"WriteString": text.WriteString}
	for _, value := range []any{&text, methods} {
		registry := require.NewRegistry()
		registry.RegisterNativeModule(console.ModuleName, func(_ *goja.Runtime, module *goja.Object) {
			assert.NoError(t, module.Set("exports", value))
		})
		eventloop.NewEventLoop(eventloop.WithRegistry(registry)).Run(script(`console.WriteString('a')`))
	}
	assert.Equal(t, "aa", text.String())
	assert.IsType(t, text.WriteString, methods["WriteString"], "other loops may share the map")
}

func TestOnlyAnInlineSourceMapIsFollowed(t *testing.T) {
	const source, sourceMap = "throw 1\n//# sourceMappingURL=", `{"version": 3, "sources": ["original.ts"], "names": [], "mappings": "AASA"}`
	t.Chdir(t.TempDir())
	assert.NoError(t, os.WriteFile("built.map", []byte(sourceMap), 0o600))
	inline := "data:application/json;base64," + base64.StdEncoding.EncodeToString([]byte(sourceMap))
	loop, _ := newLoop(t)
	loop.Run(func(vm *goja.Runtime) {
		assert.ErrorContains(t, testkit.ErrorOf(vm.RunScript("built.js", source+inline)), "original.ts:10")
		assert.ErrorContains(t, testkit.ErrorOf(vm.RunScript("built.js", source+"built.map")), "built.js:1")
		vm.SetParserOptions()
		assert.ErrorContains(t, testkit.ErrorOf(vm.RunScript("built.js", source+"built.map")), "original.ts:10")
	})
}

func TestSeveralGoroutinesMayTerminateAtOnce(t *testing.T) {
	loop, _ := newLoop(t)
	for range 10 {
		loop.Run(func(vm *goja.Runtime) {
			script(`for (let i = 0; i < 1000; i++) setTimeout(() => {}, 1e7)`)(vm)
			loop.StopNoWait()
		})
		var callers sync.WaitGroup
		for range 3 {
			callers.Go(loop.Terminate)
		}
		callers.Wait()
		assert.Zero(t, loop.Stop())
	}
}

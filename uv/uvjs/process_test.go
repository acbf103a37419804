package uvjs_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvjs"
)

func TestProcessEmitsNodesEvents(t *testing.T) {
	const survives = `process.on('uncaughtException', (e, origin) => log(e.code ?? e.message ?? e, origin));`
	scriptsPrint(t, map[string]struct{ source, want string }{
		"a throw skips the checkpoint": {survives + `
			setTimeout(() => { process.nextTick(log, 'tick'); throw 1 }); setTimeout(log, 1, 'next')`, "1 uncaughtException|next|tick"},
		"a throw in a microtask does not": {survives + `
			queueMicrotask(() => { throw 1 }); queueMicrotask(() => log('next'))`, "1 uncaughtException|next"},
		"a rejection becomes an exception": {survives + `Promise.reject(new Error('e')); Promise.reject(1)`,
			"e unhandledRejection|ERR_UNHANDLED_REJECTION unhandledRejection"},
		"a rejection waits for the ticks": {`
			const p = Promise.reject(1); queueMicrotask(() => process.nextTick(() => p.catch(log)))`, "1"},
		"a late handler is announced": {`
			process.on('unhandledRejection', (r, q) => log(r, q === p)).on('rejectionHandled', (q) => log(q === p));
			const p = Promise.reject(1); setTimeout(() => p.catch(() => {}))`, "1 true|true"},
		"beforeExit revives the loop": {`
			process.once('beforeExit', (code) => setTimeout(log, 1, 'more', code));
			process.on('exit', (code) => { log('exit', code); setTimeout(log, 1, 'no'); process.nextTick(log, 'no'); Promise.resolve('job').then(log) })`,
			"more 0|exit 0|job"},
		"exit(0) drops the rest": {`
			setTimeout(log, 1, 'no'); Promise.resolve().then(() => { try { process.exit() } finally { log('no') } }); Promise.resolve('no').then(log);
			process.on('exit', log)`, "0"},
		"a warning is printed": {`process.emitWarning('careful', { code: 'C', detail: 'more' }); log('first')`, "first|[C] Warning: careful\nmore"},
		"a listener gets the script's stack": {`process.on('uncaughtException', (e) => log(e.stack));
setTimeout(function late() { throw new Error('e') })`, "Error: e\n    at late (test.js:2:36)"},
		"a handled throw turns the loop once more": {survives + `setImmediate(log, 'ran').unref(); throw 1`, "1 uncaughtException|ran"},
		"rejections are reported after exit":       {`process.on('unhandledRejection', (r) => queueMicrotask(() => log(r))).on('exit', () => { Promise.reject(1) })`, "1"},
		"a throw in exit drops its jobs":           {survives + `process.on('exit', () => { queueMicrotask(log); throw 1 })`, "1 uncaughtException"},
		"a stack that throws is left alone": {survives + `throw Object.defineProperty(new Error('e'), 'stack', { get() { throw 1 } })`,
			"e uncaughtException"},
		"exit(undefined) forgets exitCode": {`process.exitCode = 3; process.on('exit', log); process.exit(undefined)`, "0"},
		"recursion in a callback is a RangeError": {survives + `setTimeout(function f() { f() }); setTimeout(log, 2, 'alive')`,
			"Maximum call stack size exceeded uncaughtException|alive"},
	})
}

func TestAScriptEndsWithNodesStatus(t *testing.T) {
	for source, want := range map[string]struct {
		code int
		text string
	}{
		`process.exit(3)`:                             {3, "the script exited with status 3"},
		`process.exitCode = '4'`:                      {4, "status 4"},
		`process.on('exit', () => process.exit(5))`:   {5, "status 5"},
		`throw new Error('boom')`:                     {1, "Error: boom\n    at test.js:1:7"},
		`setTimeout(() => { throw { a: 1 } })`:        {1, "{ a: 1 }\n    at test.js:1:20"},
		`(async () => { throw new Error('late') })()`: {1, "Error: late"},
		`let (`:             {1, "SyntaxError"},
		`process.exit('x')`: {1, "ERR_INVALID_ARG_TYPE"},
		`Promise.resolve().then(function f() { f() })`:                                             {1, "RangeError: Maximum call stack size exceeded\n    at f (test.js"},
		`process.on('exit', () => { process.exitCode = 8 }); queueMicrotask(function f() { f() })`: {8, "RangeError"},
		`process.on('exit', () => { process.exitCode = 9 }); throw 1`:                              {9, "1"},
		`process.on('uncaughtException', () => { throw 'again' }); throw 1`:                        {7, "again"},
		`throw Object.assign(new Error(), { toString() { throw new Error } })`:                     {1, "cannot be shown"},
	} {
		_, err := outcomeOf(t, source)
		exit, ok := errors.AsType[*uvjs.ExitError](err)
		require.True(t, ok, "%s: %v", source, err)
		assert.Equal(t, want.code, exit.Code, source)
		assert.ErrorContains(t, err, want.text, source)
		assert.NotContains(t, err.Error(), ".go:", source)
		assert.Less(t, len(err.Error()), 1000, source)
	}
}

func TestAScriptsFailureTouchesNeitherTheLoopNorOtherRuntimes(t *testing.T) {
	got := inVirtualTime(t, func(l *uv.Loop, out *transcript) {
		l.OnUncaught(func(err error) { t.Error(err) })
		l.OnUnhandledRejection(func(r *uv.Rejection) { t.Error(r) })
		eval(out.newRuntime(l), `setTimeout(log, 1, 'no'); process.nextTick(() => { throw 'printed' })`)
		eval(out.newRuntime(l), `setTimeout(log, 1, 'no'); process.nextTick(process.exit, 1)`)
		eval(out.newRuntime(l), `process.on('uncaughtException', (e) => log(e)); process.nextTick(() => { throw 'caught' })`)
		eval(out.newRuntime(l), `setTimeout(log, 1, 'timer'); setImmediate(log, 'immediate'); process.nextTick(log, 'tick')`)
	})
	assert.Equal(t, "printed\n    at test.js:1:52|caught|tick|immediate|timer", got)
}

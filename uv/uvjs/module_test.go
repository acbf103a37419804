package uvjs_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/dop251/goja"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/uv/uvjs"
)

func TestByDefaultAScriptReachesNothingOutside(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	require.NoError(t, os.WriteFile(dir+"/secret.js", []byte(`module.exports = 1`), 0o600))
	require.NoError(t, os.WriteFile(dir+"/map.json", []byte(`{"version":3,"sources":["secret"],"names":[],"mappings":"AAAA,IAAA"}`), 0o600))
	printed, err := outcomeOf(t, `const dir = `+strconv.Quote(dir)+`;
		for (const id of [dir + '/secret.js', './module_test.go', 'fs', 'node:child_process', 'internal/errors']) {
			try { require(id); log('loaded', id) } catch (e) { if (e.code !== 'MODULE_NOT_FOUND') throw e }
		}
		log(eval('new Error().stack\n//# sourceMappingURL=' + dir + '/map.json').includes('secret'));
		log(process.env, process.argv, typeof fetch, typeof binding)`)
	require.NoError(t, err)
	assert.Equal(t, "false|{} [] undefined undefined", printed)
}

func TestModulesAreLoadedOnceAndOnFirstUse(t *testing.T) {
	loads := 0
	modules := uvjs.WithModule(
		uvjs.Module{Name: "internal/math", Load: uvjs.Exports(func(*uvjs.Runtime) map[string]any {
			loads++
			return map[string]any{"add": func(a, b int) int { return a + b }}
		})},
		uvjs.Module{Name: "sums", Globals: []string{"sum"}, Load: uvjs.Script("sums.js",
			`exports.add = require('internal/math').add; exports.sum = (...all) => all.reduce(exports.add, binding.start)`,
			func(*uvjs.Runtime) map[string]any { return map[string]any{"start": 100} })},
		uvjs.Module{Name: "broken", Load: uvjs.Script("broken.js", `(`, nil)},
	)
	_, err := outcomeOf(t, `sum = 1; if (sum !== 1) throw 'not replaced'`, modules)
	require.NoError(t, err)
	assert.Zero(t, loads)

	printed, err := outcomeOf(t, `
		log(sum(1, 2), require('node:sums').sum === sum, require('sums').add.name);
		for (const _ of [1, 2]) try { require('broken') } catch (e) { log(e.message.includes('broken.js')) }
		log(Buffer.from('hi').toString('hex'), new URL('http://a/b?c').pathname, process.env.A, process.argv[0])`,
		modules, uvjs.WithEnv([]string{"A=b=c"}), uvjs.WithArgs("x"))
	require.NoError(t, err)
	assert.Equal(t, "103 true add|true|true|6869 /b b=c x", printed)
	assert.Equal(t, 1, loads)
}

func TestAGoFunctionsErrorReachesTheScriptWithoutItsGoValue(t *testing.T) {
	files := uvjs.WithModule(uvjs.Module{Name: "files", Load: uvjs.Exports(func(*uvjs.Runtime) map[string]any {
		return map[string]any{
			"open": func() error { return libuv.ENOENT },
			"File": func(c goja.ConstructorCall) *goja.Object { return c.This },
		}
	})})
	printed, err := outcomeOf(t, `const { open, File } = require('files');
		try { open() } catch (e) { log(e.name, e.code, e.value, new File() instanceof File); throw e }`, files)
	assert.Equal(t, "Error ENOENT undefined true", printed)
	assert.ErrorIs(t, err, libuv.ENOENT)
}

func TestAScriptThatReplacesBuiltInsBreaksNothingOfTheHosts(t *testing.T) {
	printed, err := outcomeOf(t, `
		Promise.prototype.then = Promise = Error = Symbol = require = undefined;
		Object.freeze(globalThis);
		queueMicrotask(() => log('job')); setTimeout(log, 1, 'timer')`)
	require.NoError(t, err)
	assert.Equal(t, "job|timer", printed)
}

func TestABufferIsNotFilledForEverWithNothing(t *testing.T) {
	scriptsPrint(t, map[string]struct{ source, want string }{
		"empty text":         {`log(Buffer.alloc(2, ''), Buffer.alloc(3, 'ab'), Buffer.alloc(1, 7))`, "<Buffer 00 00> <Buffer 61 62 61> <Buffer 07>"},
		"text without bytes": {`try { Buffer.alloc(2, 'zz', 'hex') } catch (e) { log(e.code) }`, "ERR_INVALID_ARG_VALUE"},
	})
}

package uvjs_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv/uvjs"
)

// tree makes a file system. A file whose text is "-> target" is a symbolic link.
func tree(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		target, isLink := strings.CutPrefix(text, "-> ")
		fsys[name] = &fstest.MapFile{Data: []byte(target)}
		if isLink {
			fsys[name].Mode = fs.ModeSymlink
		}
	}
	return fsys
}

// required returns what require gives the module app/main.js: its exports, or the error's code or text.
func required(t *testing.T, fsys fs.FS, id string) (result string) {
	require.NoError(t, uvjs.Run(func(r *uvjs.Runtime) error {
		value, err := r.Call(testkit.Must(r.RunFile("app/main.js")), id)
		if err == nil {
			result = value.String()
		}
		return err
	}, uvjs.WithModuleFS(fsys)))
	return result
}

const (
	requirer = `module.exports = (id) => { try { return require(id) } catch (e) { return e.code ?? String(e) } }`
	ownName  = `module.exports = __filename`
	notFound = "MODULE_NOT_FOUND"
)

func TestRequireFindsFilesAsNodeDoes(t *testing.T) {
	fsys := tree(map[string]string{
		"app/main.js":                    requirer,
		"app/both.js":                    ownName,
		"app/both/index.js":              ownName,
		"app/data.json":                  "\ufeff\"😀\"\r\n",
		"app/events.js":                  ownName,
		"app/node_modules/near/index.js": ownName,
		"app/node_modules/linked":        "-> ../../store/linked",
		"app/absolute.js":                "-> /top.js",
		"app/cycle.js":                   "-> cycle.js",
		"top.js":                         ownName,
		"store/linked/index.js":          `module.exports = require('../sibling')`,
		"store/sibling.js":               ownName,
		"node_modules/near/index.js":     ownName,
		"node_modules/far/package.json":  `{"main": "lib/far"}`,
		"node_modules/far/lib/far.js":    ownName,
		"node_modules/@s/new/package.json": `{"main": "old.js", "exports": {
			".": {"import": "./esm.js", "require": {"default": "./cjs.js"}}, "./parts/*": "./src/*.js", "./parts/private/*": null}}`,
		"node_modules/@s/new/cjs.js":           ownName,
		"node_modules/@s/new/src/a.js":         ownName,
		"node_modules/@s/new/src/private/b.js": ownName,
	})
	for id, want := range map[string]string{
		"./both":                 "/app/both.js",
		"./both/":                "/app/both/index.js",
		"./data":                 "😀",
		"./events":               "/app/events.js",
		"../top.js":              "/top.js",
		"/top":                   "/top.js",
		"./absolute":             "/top.js",
		"near":                   "/app/node_modules/near/index.js",
		"far":                    "/node_modules/far/lib/far.js",
		"far/lib/far":            "/node_modules/far/lib/far.js",
		"linked":                 "/store/sibling.js",
		"@s/new":                 "/node_modules/@s/new/cjs.js",
		"@s/new/parts/a":         "/node_modules/@s/new/src/a.js",
		"@s/new/parts/private/b": "ERR_PACKAGE_PATH_NOT_EXPORTED",
		"@s/new/cjs.js":          "ERR_PACKAGE_PATH_NOT_EXPORTED",
		"./cycle":                notFound,
		"both":                   notFound,
		"node:far":               notFound,
		"internal/module_fs":     notFound,
		"fs":                     notFound,
		"":                       notFound,
	} {
		assert.Equal(t, want, required(t, fsys, id), id)
	}
}

func TestExportsGiveOnlyFilesOfTheirPackage(t *testing.T) {
	fsys := tree(map[string]string{
		"app/main.js": requirer,
		"node_modules/p/package.json": `{"exports": {
			"./fallback": [null, "std:a", "./src/a.js"], "./out": "../../app/main.js", "./number/*": 5, "./parts/*": "./src/*.js"}}`,
		"node_modules/p/src/a.js":   ownName,
		"node_modules/p/private.js": ownName,
	})
	for id, want := range map[string]string{
		"p/fallback":         "/node_modules/p/src/a.js",
		"p/out":              "ERR_INVALID_PACKAGE_TARGET",
		"p/number/a":         "ERR_INVALID_PACKAGE_TARGET",
		"p/parts/../private": "ERR_INVALID_MODULE_SPECIFIER",
	} {
		assert.Equal(t, want, required(t, fsys, id), id)
	}
}

func TestOnlyTheMainModuleHasNoParent(t *testing.T) {
	fsys := tree(map[string]string{
		"app/main.js":    requirer,
		"app/library.js": `module.exports = [module.parent.filename, module.parent.parent === null]`,
	})
	assert.Equal(t, "/app/main.js,true", required(t, fsys, "./library"))
	assert.NoError(t, uvjs.Run(func(r *uvjs.Runtime) error {
		assert.Equal(t, "/[eval],false", eval(r, `require('./app/library')`).String())
		return nil
	}, uvjs.WithModuleFS(fsys)))
}

func TestAModuleRunsOnceUnlessItFails(t *testing.T) {
	fsys := tree(map[string]string{
		"app/main.js":  requirer,
		"app/a.js":     `exports.early = 1; exports.b = require('./b'); exports.late = 2`,
		"app/b.js":     `module.exports = Object.keys(require('./a')) + (require.main === module)`,
		"app/flaky.js": `globalThis.runs = (globalThis.runs ?? 0) + 1; if (runs === 1) throw 1; module.exports = runs`,
		"app/test.js": `try { require('./flaky') } catch {}
			module.exports = [require('./a').b, require('./a') === require('../app/a.js'), ...['./flaky', './flaky'].map(require), require.resolve('./a')]`,
	})
	assert.Equal(t, "earlyfalse,true,2,2,/app/a.js", required(t, fsys, "./test"))
}

func TestABrokenModuleIsNamedWithTheCause(t *testing.T) {
	for source, want := range map[string]string{
		"let = = 1":          "SyntaxError: /app/bad.js:1:7: Unexpected token =",
		"let a;\r\nlet a":    "SyntaxError: /app/bad.js:2:5: Identifier 'a' has already been declared",
		"function f() {\n":   "SyntaxError: /app/bad.js:2:1: Unexpected end of input",
		"1;\nexport let a":   "SyntaxError: /app/bad.js:2:1: ES modules are not supported",
		"'\xff'":             "Error: cannot read /app/bad.js: the file is not UTF-8",
		"require('./x')":     "SyntaxError: /app/x.json: ",
		"require('./other')": "SyntaxError: /app/other/package.json: ",
	} {
		fsys := tree(map[string]string{"app/main.js": requirer, "app/bad.js": source, "app/x.json": "{,}", "app/other/package.json": "{"})
		assert.Contains(t, required(t, fsys, "./bad"), want)
	}
}

func TestRequireCannotLeaveItsFolder(t *testing.T) {
	testkit.SkipOnWindows(t, "symbolic links need a privilege")
	outside := t.TempDir()
	secret, inside := filepath.Join(outside, "secret.js"), filepath.Join(outside, "inside")
	require.NoError(t, os.CopyFS(outside, tree(map[string]string{
		"secret.js":               ownName,
		"node_modules/secret.js":  ownName,
		"inside/app/main.js":      requirer,
		"inside/app/relative.js":  "-> ../../secret.js",
		"inside/app/absolute.js":  "-> " + secret,
		"inside/app/misled.js":    `Map.prototype.get = () => '/app/relative.js'; module.exports = require('./any')`,
		"inside/app/up":           "-> ../..",
		"inside/app/package.json": `{"main": "../../secret.js"}`,
	})))
	for _, id := range []string{"../../secret", "/../secret", secret, "./relative", "./absolute", "./up/secret", "secret", "./"} {
		assert.Equal(t, notFound, required(t, os.DirFS(inside), id), id)
	}
	assert.Contains(t, required(t, os.DirFS(inside), "./misled"), "cannot read /app/relative.js")
}

func TestFilesNeedTheirOption(t *testing.T) {
	runMain := func(r *uvjs.Runtime) error { return testkit.ErrorOf(r.RunFile("main.js")) }
	require.ErrorContains(t, uvjs.Run(runMain), "WithModuleFS")
	require.ErrorContains(t, uvjs.Run(runMain, uvjs.WithModuleFS(nil)), "nil file system")
	require.ErrorContains(t, uvjs.Run(runMain, uvjs.WithModuleFS(tree(nil))), "Cannot find module '/main.js'")

	global := func(r *uvjs.Runtime) error { return testkit.ErrorOf(r.RunString(`require('./main')`)) }
	assert.NoError(t, uvjs.Run(global, uvjs.WithSetUp(global), uvjs.WithModuleFS(tree(map[string]string{"main.js": ""}))))
}

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

type outcome struct {
	stdout, stderr string
	status         int
}

func outcomeOf(t *testing.T, program *exec.Cmd) outcome {
	var stdout, stderr bytes.Buffer
	program.Stdout, program.Stderr = &stdout, &stderr
	require.NoError(t, program.Start())
	_ = program.Wait() // the status tells
	return outcome{stdout.String(), stderr.String(), program.ProcessState.ExitCode()}
}

func scriptOf(t *testing.T, source string) string {
	script := filepath.Join(t.TempDir(), "script.js")
	require.NoError(t, os.WriteFile(script, []byte(source), 0o600))
	return script
}

// failures are the scripts that end with an error, and what it says.
var failures = map[string]string{"rejection.js": "Error: too late", "throw.js": "Error: boom\n    at "}

func assertPrintsWhatIsRecorded(t *testing.T, program func(t *testing.T, script string) *exec.Cmd) {
	scripts := testkit.Must(filepath.Glob("testdata/*.js"))
	require.NotEmpty(t, scripts)
	for _, script := range scripts {
		t.Run(filepath.Base(script), func(t *testing.T) {
			got := outcomeOf(t, program(t, script))
			assert.Equal(t, string(testkit.Must(os.ReadFile(strings.TrimSuffix(script, ".js")+".out"))), got.stdout)
			if failure, fails := failures[filepath.Base(script)]; fails {
				assert.Contains(t, got.stderr, failure)
				assert.Equal(t, 1, got.status)
			} else {
				assert.Empty(t, got.stderr)
				assert.Zero(t, got.status)
			}
		})
	}
}

func TestScriptsPrintWhatIsRecorded(t *testing.T) {
	assertPrintsWhatIsRecorded(t, func(t *testing.T, script string) *exec.Cmd { return testkit.Program(t, script) })
}

func TestNodePrintsWhatIsRecorded(t *testing.T) {
	if testing.Short() {
		t.Skip("starts Node")
	}
	node := testkit.Node(t)
	assertPrintsWhatIsRecorded(t, func(t *testing.T, script string) *exec.Cmd { return exec.CommandContext(t.Context(), node, script) })
}

func TestAScriptGetsItsArgumentsTheEnvironmentAndTheGrants(t *testing.T) {
	t.Setenv("GREETING", "hello")
	script := scriptOf(t, `console.log(process.argv.slice(2), process.env.GREETING, require.main === module, typeof fetch)`)
	assert.Equal(t, outcome{stdout: "[ '-h', 'b c' ] hello true function\n"}, outcomeOf(t, testkit.Program(t, script, "-h", "b c")))
}

func TestTheStatusIsNodes(t *testing.T) {
	for source, want := range map[string]int{
		`process.exitCode = 3`:                                        3,
		`setInterval(() => process.exit(4))`:                          4,
		`new Promise(() => {})`:                                       0,
		`process.on('exit', () => { process.exitCode = 5 }); throw 1`: 5,
		`process.on('uncaughtException', () => { throw 2 }); throw 1`: 7,
		`require('fs/promises').readFile(__filename + '.missing')`:    1,
	} {
		assert.Equal(t, want, outcomeOf(t, testkit.Program(t, scriptOf(t, source))).status, source)
	}
}

func TestAScriptRunsHoweverItWasSaved(t *testing.T) {
	const source = "#!/usr/bin/env uvjs\n'use strict';\nconsole.log(`é\n😀`, (function () { return this; })());\n// the end"
	windows := strings.ReplaceAll(source, "\n", "\r\n")
	for name, saved := range map[string]string{
		"plain":     source,
		"CRLF":      windows,
		"UTF-8 BOM": "\ufeff" + windows,
		"UTF-16 LE": testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)),
		"UTF-16 BE": testkit.Must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(source)),
	} {
		assert.Equal(t, outcome{stdout: "é\n😀 undefined\n"}, outcomeOf(t, testkit.Program(t, scriptOf(t, saved))), name)
	}
}

func TestAMissingOrBrokenScriptIsExplained(t *testing.T) {
	folder := t.TempDir()
	for script, want := range map[string]string{
		filepath.Join(folder, "absent.js"):       "cannot run " + filepath.Join(folder, "absent.js") + ": ",
		folder:                                   "it is a folder",
		scriptOf(t, "\nlet = = 1"):               "script.js:2:7: Unexpected token =",
		scriptOf(t, "import fs from 'fs'"):       "script.js:1:1: ES modules are not supported",
		scriptOf(t, "'caf\xe9'"):                 "script.js: the file is not UTF-8",
		scriptOf(t, "require('left-pad')"):       "Cannot find module 'left-pad'",
		scriptOf(t, "(function f() { f() })()"):  "RangeError",
		scriptOf(t, "setTimeout(() =>\nabsent)"): "script.js:2:",
	} {
		got := outcomeOf(t, testkit.Program(t, script))
		assert.Equal(t, 1, got.status, want)
		assert.Contains(t, got.stderr, want)
		assert.NotContains(t, got.stderr, "goroutine", "Go's stack means nothing to the script's author")
	}
}

func TestAPrintedErrorHasOnlyTheScriptsFrames(t *testing.T) {
	script := scriptOf(t, "function fail() {\nreturn new Error('printed') }\nconsole.log([0].map(fail)[0])")
	assert.Regexp(t, `^Error: printed\n    at fail \(.*script.js:2:8\)\n    at .*script.js:3:\d+\n$`, outcomeOf(t, testkit.Program(t, script)).stdout)
}

func TestWrongArgumentsGetTheUsage(t *testing.T) {
	for _, args := range [][]string{nil, {"--inspect", "script.js"}} {
		got := outcomeOf(t, testkit.Program(t, args...))
		assert.Equal(t, statusBadArgument, got.status)
		assert.Contains(t, got.stderr, usage)
	}
}

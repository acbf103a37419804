package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

// failures are the scripts that end with an error, and what it says.
var failures = map[string]string{"rejection.js": "unhandled rejection: Error: too late", "throw.js": "Error: boom\n\tat "}

// eachPuzzle calls test with each script, and what Node prints for it.
func eachPuzzle(t *testing.T, test func(t *testing.T, script, output string)) {
	scripts := must(filepath.Glob("testdata/*.js"))
	require.NotEmpty(t, scripts)
	for _, script := range scripts {
		t.Run(filepath.Base(script), func(t *testing.T) {
			test(t, script, string(must(os.ReadFile(strings.TrimSuffix(script, ".js")+".out"))))
		})
	}
}

func TestTheHostPrintsWhatIsRecorded(t *testing.T) {
	eachPuzzle(t, func(t *testing.T, script, want string) {
		testkit.NoLeaks(t)
		var output strings.Builder
		err := run(script, &output, &output)
		assert.Equal(t, want, output.String())
		if failure, fails := failures[filepath.Base(script)]; fails {
			require.Error(t, err)
			assert.Contains(t, describe(err), failure)
		} else {
			assert.NoError(t, err)
		}
	})
}

func TestNodePrintsWhatIsRecorded(t *testing.T) {
	node := testkit.Node(t)
	eachPuzzle(t, func(t *testing.T, script, want string) {
		output, err := exec.CommandContext(t.Context(), node, script).Output()
		assert.Equal(t, want, string(output))
		assert.Equal(t, failures[filepath.Base(script)] != "", err != nil, err)
	})
}

func TestABadScriptIsExplained(t *testing.T) {
	testkit.NoLeaks(t)
	script := filepath.Join(t.TempDir(), "script.js")
	require.ErrorIs(t, run(script, io.Discard, io.Discard), os.ErrNotExist)
	for source, want := range map[string]string{
		"let = = 1":                      "SyntaxError",
		"(function f() { f() })()":       "RangeError",
		"require('fs').readFile('x')":    "TypeError: the callback must be a function",
		"queueMicrotask(() => missing)":  "ReferenceError",
		"\ufeffrequire('left-pad');\r\n": "Invalid module",
	} {
		require.NoError(t, os.WriteFile(script, []byte(source), 0o600))
		err := run(script, io.Discard, io.Discard)
		require.Error(t, err, source)
		assert.Contains(t, describe(err), want)
		assert.NotContains(t, describe(err), "goroutine", "Go's stack means nothing to the script's author")
	}
}

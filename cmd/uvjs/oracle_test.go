package main

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestLoopcheckAgreesWithTheCommand(t *testing.T) {
	if testing.Short() {
		t.Skip("builds loopcheck, and starts many processes")
	}
	folder := t.TempDir()
	output, err := exec.CommandContext(t.Context(), "go", "build", "-o", folder, "../loopcheck").CombinedOutput()
	require.NoError(t, err, "%s", output)
	uvjs := testkit.Program(t)
	loopcheck := func(args ...string) string {
		args = append(args, "--against", `"`+uvjs.Path+`" oracle.js`)
		program := exec.CommandContext(t.Context(), filepath.Join(folder, "loopcheck"), args...)
		program.Env = uvjs.Env
		got := outcomeOf(t, program)
		assert.Zero(t, got.status, got.stderr)
		return got.stdout
	}
	assert.Regexp(t, `\b1\d\d passed, 0 failed`, loopcheck("check", "--cases", "node"))
	assert.Contains(t, loopcheck("fuzz", "--count", "5"), "5 passed, 0 failed")
}

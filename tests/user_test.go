package tests

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("builds a program")
	}
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = dir
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		t.Logf("%s", exit.Stderr)
	}
	require.NoError(t, err)
	return string(output)
}

func TestTheREADMEsProgramRunsInAModuleOfItsOwn(t *testing.T) {
	root, dir := testkit.Must(filepath.Abs("..")), t.TempDir()
	blocks := regexp.MustCompile("(?s)```go\n(package main.*?)```.*?```text\n(.*?)```").
		FindSubmatch(testkit.Must(os.ReadFile("../README.md")))
	require.NotNil(t, blocks)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), blocks[1], 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.sum"), testkit.Must(os.ReadFile("../go.sum")), 0o600))
	goCommand(t, dir, "mod", "init", "example.com/outside")
	goCommand(t, dir, "mod", "edit", "-replace=github.com/go-libuv/libuv="+root, "-require=github.com/go-libuv/libuv@v0.0.0")
	assert.Equal(t, string(blocks[2]), goCommand(t, dir, "run", "-mod=mod", "."))
}

func TestTour(t *testing.T) {
	assert.Regexp(t, `(?s)timers\s+pending\s+idle\s+prepare\s+poll\s+check\s+close\n.*`+
		`tick\s+promise\s+timer\n.*`+
		`ping 1\s+pong 1\s+ping 2\s+pong 2\s+ping 3\s+pong 3\n.*`+
		`in sequence: \d+ ms\s+on the pool: \d+ ms`,
		goCommand(t, "..", "run", "./examples/tour"))
}

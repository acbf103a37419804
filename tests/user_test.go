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

const modulePath = "github.com/go-libuv/libuv"

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("builds a program")
	}
	testkit.SkipIfEmulated(t, "wine", "there is no go command")
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = dir
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		t.Logf("%s", exit.Stderr)
	}
	require.NoError(t, err)
	return string(output)
}

// outsideModule makes dir a user's module that requires this working tree.
func outsideModule(t *testing.T, dir string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.sum"), testkit.Must(os.ReadFile("../go.sum")), 0o600))
	goCommand(t, dir, "mod", "init", "example.com/outside")
	goCommand(t, dir, "mod", "edit", "-replace="+modulePath+"="+testkit.Must(filepath.Abs("..")), "-require="+modulePath+"@v0.0.0")
}

// writeREADMEProgram writes the README's program in dir, and returns what it should print.
func writeREADMEProgram(t *testing.T, dir string) (output string) {
	t.Helper()
	blocks := regexp.MustCompile("(?s)```go\n(package main.*?)```.*?```text\n(.*?)```").
		FindSubmatch(testkit.Must(os.ReadFile("../README.md")))
	require.NotNil(t, blocks)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), blocks[1], 0o600))
	return string(blocks[2])
}

func TestTheREADMEsProgramRunsInAModuleOfItsOwn(t *testing.T) {
	dir := t.TempDir()
	want := writeREADMEProgram(t, dir)
	outsideModule(t, dir)
	assert.Equal(t, want, goCommand(t, dir, "run", "-mod=mod", "."))
}

func TestTour(t *testing.T) {
	assert.Regexp(t, `(?s)timers\s+pending\s+idle\s+prepare\s+poll\s+check\s+close\n.*`+
		`tick\s+promise\s+timer\n.*`+
		`ping 1\s+pong 1\s+ping 2\s+pong 2\s+ping 3\s+pong 3\n.*`+
		`in sequence: \d+ ms\s+on the pool: \d+ ms`,
		goCommand(t, "..", "run", "./examples/tour"))
}

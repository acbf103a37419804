//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestNumbersTheLines(t *testing.T) {
	program := testkit.Program(t, "sh", "-c", "cat; printf three >&2; exit 4")
	program.Stdin = strings.NewReader("one\ntwo\n")
	assert.Equal(t, "   1  one\n   2  two\n   3  three\nexit code 4\n", string(testkit.Must(program.Output())))
}

func TestFailures(t *testing.T) {
	for want, args := range map[string][]string{
		"timed out after 10ms": {"-timeout", "10ms", "sleep", "100"},
		"no such file":         {"/missing"},
		"interrupted":          {"sh", "-c", "kill -INT $PPID; exec sleep 100"},
	} {
		program := testkit.Program(t, args...)
		program.Stderr = nil
		output, err := program.CombinedOutput()
		assert.EqualError(t, err, "exit status 1")
		assert.Contains(t, string(output), want)
	}
}

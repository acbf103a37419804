package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestCopy(t *testing.T) {
	t.Chdir(t.TempDir())
	content := strings.Repeat("0123456789", 100_000)
	require.NoError(t, os.WriteFile("from", []byte(content), 0o600))
	assert.Equal(t, "copied 1000000 bytes\n", string(testkit.Must(testkit.Program(t, "from", "to").Output())))
	for from, want := range map[string]string{"missing": "no such file", "to": "the same file", ".": "is a folder"} {
		program := testkit.Program(t, from, "to")
		program.Stderr = nil
		output, err := program.CombinedOutput()
		assert.Error(t, err)
		assert.Contains(t, string(output), want)
	}
	assert.True(t, content == string(testkit.Must(os.ReadFile("to"))))
}

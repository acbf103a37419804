package main

import (
	"bufio"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestWatch(t *testing.T) {
	t.Chdir(t.TempDir())
	program := testkit.Program(t, ".")
	output := bufio.NewReader(testkit.Must(program.StdoutPipe()))
	require.NoError(t, program.Start())
	t.Cleanup(func() { _ = program.Wait() })
	expect := func(line string) { assert.Equal(t, line+"\n", testkit.Must(output.ReadString('\n'))) }

	expect("watching .")
	require.NoError(t, os.Mkdir("notes", 0o700))
	expect(`rename "notes"`)
	require.NoError(t, os.WriteFile("notes/today", []byte("x"), 0o600))
	today := strconv.Quote(filepath.Join("notes", "today"))
	expect("rename " + today)
	expect("change " + today)
}

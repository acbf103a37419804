package uvproc_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvproc"
)

func TestCopyingPipesAndFiles(t *testing.T) {
	if testkit.InChild(t) {
		require.NoError(t, uv.Run(func(l *uv.Loop) { uvio.Pipe(uvproc.Stderr(l), uvproc.Stdin(l)) }))
		return
	}
	data, path := bytes.Repeat([]byte("line\n\x1a"), 100_000), filepath.Join(t.TempDir(), "input")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	file := testkit.Must(os.Open(path))
	defer file.Close()
	for _, input := range []io.Reader{bytes.NewReader(data), file} {
		var output bytes.Buffer
		child := testkit.Child(t)
		child.Stdin, child.Stderr = input, &output
		require.NoError(t, child.Run())
		assert.True(t, bytes.Equal(data, output.Bytes()), "%T", input)
	}
}

func TestAConsoleIsRawUntilTheLoopEnds(t *testing.T) {
	keyboard, _, inside := testkit.InConsole(t)
	if !inside {
		return
	}
	mode := func() (mode uint32) {
		require.NoError(t, windows.GetConsoleMode(windows.Handle(keyboard.Fd()), &mode))
		return mode
	}
	before := mode()
	os.Stdin = keyboard
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		in, key := uvproc.Stdin(l), make([]byte, 1)
		require.NoError(t, in.SetRawMode(true))
		assert.Zero(t, mode()&windows.ENABLE_LINE_INPUT)
		testkit.Type(t, keyboard, "q")
		testkit.Must(in.Reader().Read(key))
		assert.Equal(t, "q", string(key))
		l.Stop()
	})
	assert.Equal(t, before, mode())
}

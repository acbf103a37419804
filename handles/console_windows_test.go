package handles_test

import (
	"errors"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func TestConsole(t *testing.T) {
	keyboard, screen, inside := testkit.InConsole(t)
	if !inside {
		return
	}
	loop := testkit.NewLoop(t)
	assert.Equal(t, libuv.TTYHandle, must(handles.Guess(keyboard)))
	in, out := must(handles.NewTTY(loop, keyboard)), must(handles.NewTTY(loop, screen))
	columns, rows, err := out.Size()
	require.NoError(t, err)
	assert.Positive(t, columns*rows)
	assert.Equal(t, 3, must(out.TryWrite([]byte("é\n"))))
	assert.NoError(t, testkit.ErrorOf(handles.VirtualTerminal()))

	require.NoError(t, in.SetMode(handles.TTYRaw))
	keys := read(t, in)
	testkit.Type(t, keyboard, "é")
	keys.expect(t, loop, "é")
	require.NoError(t, in.ReadStop())
	assert.NoError(t, in.SetMode(handles.TTYNormal))
}

func TestALineIsNotMixedWithOtherStreams(t *testing.T) {
	keyboard, _, inside := testkit.InConsole(t)
	if !inside {
		return
	}
	loop := testkit.NewLoop(t)
	w, r := tcpPair(t, loop)
	keys, heard := read(t, must(handles.NewTTY(loop, keyboard))), ""
	require.NoError(t, r.ReadStart(func(p []byte, _ error) {
		testkit.Type(t, keyboard, "line\r")
		time.Sleep(100 * time.Millisecond) // for another thread to store it
		heard = string(p)
	}))
	must(w.Write([]byte("socket"), nil))
	keys.expect(t, loop, "line\r\n")
	assert.Equal(t, "socket", heard)
}

func TestSignals(t *testing.T) {
	keyboard, _, inside := testkit.InConsole(t) // so that no other process gets them
	if !inside {
		return
	}
	loop, heard := testkit.NewLoop(t), []os.Signal{}
	watcher, note := must(handles.NewSignal(loop)), func(sig os.Signal) { heard = append(heard, sig) }
	assert.ErrorIs(t, watcher.Start(syscall.SIGQUIT, note), errors.ErrUnsupported)
	assert.NoError(t, watcher.Start(syscall.SIGTERM, note))
	require.NoError(t, watcher.StartOnce(os.Interrupt, note))
	testkit.Type(t, keyboard, "\x03")
	testkit.Run(t, loop)
	assert.Equal(t, []os.Signal{os.Interrupt}, heard)
}

// libuv closes the console's handle at once, while another thread may be about to wait on it.
func TestAConsoleClosesWhileItsReadIsStarting(t *testing.T) {
	keyboard, _, inside := testkit.InConsole(t)
	if !inside {
		return
	}
	loop := testkit.NewLoop(t)
	for range 50 {
		in, closed := must(handles.NewTTY(loop, keyboard)), false
		require.NoError(t, in.SetMode(handles.TTYRaw))
		require.NoError(t, in.ReadStart(func([]byte, error) {}))
		require.NoError(t, in.ReadStop())
		require.NoError(t, loop.Walk(func(h libuv.Handle) { assert.NoError(t, h.Close(func() { closed = true })) }))
		testkit.Run(t, loop)
		assert.True(t, closed)
	}
}

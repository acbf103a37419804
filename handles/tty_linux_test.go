package handles_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func isRaw(terminal *os.File) bool {
	return testkit.OnFD(terminal, func(fd int) bool { return must(unix.IoctlGetTermios(fd, unix.TCGETS)).Lflag&unix.ICANON == 0 })
}

func TestTTY(t *testing.T) {
	loop := testkit.NewLoop(t)
	master, slave := testkit.Pty(t)
	assert.Equal(t, libuv.TTYHandle, must(handles.Guess(slave)))
	tty, screen := must(handles.NewTTY(loop, slave)), must(handles.NewTTY(loop, master))
	assert.True(t, isBlocking(slave), "the owner's descriptor must not change")

	require.NoError(t, testkit.OnFD(master, func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: 120, Row: 40})
	}))
	columns, rows, err := tty.Size()
	require.NoError(t, err)
	assert.Equal(t, [2]int{120, 40}, [2]int{columns, rows})

	keys, shown := read(t, tty), read(t, screen)
	must(screen.Write([]byte("line\n"), nil))
	keys.expect(t, loop, "line\n")
	shown.expect(t, loop, "line\r\n")

	assert.ErrorContains(t, tty.SetMode(99), "unknown terminal mode")
	testkit.Since(t, 51, tty.SetMode(handles.TTYRawVT))
	require.NoError(t, tty.SetMode(handles.TTYBinary))
	must(screen.Write([]byte("\x03"), nil))
	keys.expect(t, loop, "\x03")
	must(tty.Write([]byte("\n"), nil))
	shown.expect(t, loop, "\n")

	require.NoError(t, tty.Close(nil))
	assert.False(t, isRaw(slave))
}

func TestResetTTYMode(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	loop := testkit.NewLoop(t)
	assert.NoError(t, handles.ResetTTYMode())
	for _, minor := range []int{44, 49} {
		_, slave := testkit.Pty(t)
		tty := must(handles.NewTTY(loop, slave))
		require.NoError(t, tty.SetMode(handles.TTYRaw))
		assert.True(t, isRaw(slave))
		if testkit.Since(t, minor, handles.ResetTTYMode()) {
			assert.False(t, isRaw(slave))
		}
		require.NoError(t, tty.Close(nil))
	}
	handles.SetVirtualTerminal(true)
	assert.ErrorIs(t, testkit.ErrorOf(handles.VirtualTerminal()), libuv.ENOTSUP)
}

package handles_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func bytesBeforeTheEnd(t *testing.T, loop *libuv.Loop, stream handles.Stream) (total int) {
	require.NoError(t, stream.ReadStart(func(p []byte, _ error) { total += len(p) }))
	testkit.Run(t, loop)
	return total
}

func TestAHangUpLosesNothing(t *testing.T) {
	t.Run("terminal", func(t *testing.T) {
		loop := testkit.NewLoop(t)
		master, slave := testkit.Pty(t)
		testkit.Must(slave.WriteString(strings.Repeat("a", 10_000)))
		require.NoError(t, slave.Close())
		assert.Equal(t, 10_000, bytesBeforeTheEnd(t, loop, testkit.Must(handles.NewTTY(loop, master))))
	})
	t.Run("pipe of packets", func(t *testing.T) {
		loop := testkit.NewLoop(t)
		var ends [2]int
		require.NoError(t, unix.Pipe2(ends[:], unix.O_DIRECT|unix.O_CLOEXEC))
		for range 3 {
			testkit.Must(unix.Write(ends[1], []byte("ab")))
		}
		read, pipe := os.NewFile(uintptr(ends[0]), "read"), testkit.Must(handles.NewPipe(loop, false))
		require.NoError(t, pipe.Open(read))
		require.NoError(t, errors.Join(read.Close(), unix.Close(ends[1])))
		assert.Equal(t, 6, bytesBeforeTheEnd(t, loop, pipe))
	})
	t.Run("handles", func(t *testing.T) {
		loop := testkit.NewLoop(t)
		a, b, err := handles.SocketPair()
		require.NoError(t, err)
		from, to := testkit.Must(handles.NewPipe(loop, true)), testkit.Must(handles.NewPipe(loop, true))
		require.NoError(t, errors.Join(from.Open(a), to.Open(b), a.Close(), b.Close()))
		for range 3 {
			testkit.Must(from.TryWriteHandle([]byte("ab"), to))
		}
		require.NoError(t, from.Close(nil))
		assert.Equal(t, 6, bytesBeforeTheEnd(t, loop, to))
		assert.Equal(t, 3, to.PendingCount())
	})
}

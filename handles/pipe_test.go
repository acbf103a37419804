package handles_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func servePipe(t *testing.T, loop *libuv.Loop, server *handles.Pipe, name string) {
	client, accepted := must(handles.NewPipe(loop, false)), must(handles.NewPipe(loop, false))
	var arrived, connected testkit.Outcome
	require.NoError(t, server.SetPendingInstances(4))
	require.NoError(t, server.Listen(1, func(error) {
		if testkit.Windows {
			assert.ErrorIs(t, server.Accept(must(handles.NewTCP(loop))), libuv.EINVAL)
		}
		arrived.Done(server.Accept(accepted))
	}))
	must(client.Connect(name, connected.Done))
	assert.ErrorIs(t, testkit.ErrorOf(client.Connect(name, connected.Done)), libuv.EALREADY)
	require.NoError(t, connected.Await(t, loop))
	require.NoError(t, arrived.Await(t, loop))
	assert.Equal(t, name, must(server.LocalName()))
	assert.Equal(t, name, must(client.RemoteName()))
	assert.Empty(t, must(client.LocalName()))
	must(client.Write([]byte("hello"), nil))
	read(t, accepted).expect(t, loop, "hello")
}

func TestFilesThatCannotBePolled(t *testing.T) {
	loop := testkit.NewLoop(t)
	for _, path := range []string{filepath.Join(t.TempDir(), "file"), os.DevNull} {
		file, pipe := must(os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)), must(handles.NewPipe(loop, false))
		assert.Equal(t, libuv.FileHandle, must(handles.Guess(file)))
		if testkit.Windows {
			assert.ErrorContains(t, pipe.Open(file), "type is file, not pipe")
		} else {
			require.NoError(t, pipe.Open(file))
			assert.ErrorIs(t, pipe.ReadStart(func([]byte, error) {}), libuv.EPERM)
			assert.ErrorIs(t, must(handles.NewUDP(loop)).Open(file), libuv.ENOTSOCK)
		}
		assert.ErrorIs(t, testkit.ErrorOf(handles.NewPoll(loop, file)), testkit.ByPlatform(libuv.EPERM, libuv.ENOTSUP))
		assert.ErrorIs(t, testkit.ErrorOf(handles.NewTTY(loop, file)), libuv.EINVAL)
		require.NoError(t, file.Close())
	}
	if !testkit.Windows {
		assert.ErrorIs(t, testkit.ErrorOf(handles.NewTTY(loop, handles.FD(1<<20))), libuv.EINVAL)
	}
	assert.ErrorContains(t, must(handles.NewPipe(loop, false)).Open(nil), "nil file")
}

func TestConnectingToAnEmptyNameFailsInTheCallback(t *testing.T) {
	loop := testkit.NewLoop(t)
	var connected testkit.Outcome
	must(must(handles.NewPipe(loop, false)).Connect("", connected.Done))
	assert.ErrorIs(t, connected.Await(t, loop), libuv.EINVAL)
}

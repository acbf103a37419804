package handles_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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
		assert.ErrorIs(t, server.Accept(must(handles.NewTCP(loop))), libuv.EINVAL)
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

func TestUnixSocket(t *testing.T) {
	t.Chdir(t.TempDir())
	loop, longest := testkit.NewLoop(t), strings.Repeat("s", 107)
	server := must(handles.NewPipe(loop, false))
	for name, want := range map[string]error{longest + "s": libuv.ENAMETOOLONG, "a\x00b": libuv.EINVAL, "": libuv.EINVAL} {
		assert.ErrorIs(t, server.Bind(name), want)
		assert.ErrorIs(t, testkit.ErrorOf(server.Connect(name, func(error) {})), want)
	}
	require.NoError(t, server.Bind(longest))
	require.NoError(t, server.Chmod(handles.Readable|handles.Writable))
	assert.Equal(t, fs.FileMode(0o666), must(os.Stat(longest)).Mode()&0o666)
	servePipe(t, loop, server, longest)

	require.NoError(t, server.Close(nil))
	var connected testkit.Outcome
	must(must(handles.NewPipe(loop, false)).Connect(longest, connected.Done))
	assert.ErrorIs(t, connected.Await(t, loop), fs.ErrNotExist)
}

func TestAbstractSocket(t *testing.T) {
	loop, name := testkit.NewLoop(t), fmt.Sprint("@go-libuv-test-", os.Getpid())
	if server := must(handles.NewPipe(loop, false)); testkit.Since(t, 46, server.Bind(name)) {
		servePipe(t, loop, server, name)
	}
}

func TestPassingHandles(t *testing.T) {
	loop := testkit.NewLoop(t)
	sender, receiver := socketPair(t, loop, true)
	tcp, tcpPeer := tcpPair(t, loop)
	pipe, pipePeer := socketPair(t, loop, false)
	udp := boundUDP(t, loop)

	var written testkit.Outcome
	must(sender.WriteHandle([]byte("t"), tcp, written.Done))
	require.NoError(t, written.Await(t, loop))
	assert.Equal(t, 1, must(sender.TryWriteHandle([]byte("p"), pipe)))
	assert.Equal(t, 1, must(sender.TryWriteHandle([]byte("u"), udp)))
	read(t, receiver).expect(t, loop, "tpu")
	require.NoError(t, receiver.ReadStop())
	require.Equal(t, 3, receiver.PendingCount())

	gotTCP, gotPipe, gotUDP := must(handles.NewTCP(loop)), must(handles.NewPipe(loop, false)), must(handles.NewUDP(loop))
	assert.ErrorIs(t, receiver.Accept(gotUDP), libuv.EINVAL)
	for _, client := range []handles.Socket{gotTCP, gotPipe, gotUDP} {
		assert.Equal(t, client.Type(), receiver.PendingType())
		require.NoError(t, receiver.Accept(client))
	}
	assert.ErrorIs(t, receiver.Accept(must(handles.NewTCP(loop))), libuv.EAGAIN)
	assert.False(t, receiver.IsActive())
	assert.Equal(t, must(udp.LocalAddr()), must(gotUDP.LocalAddr()))
	for copied, peer := range map[handles.Stream]handles.Stream{gotTCP: tcpPeer, gotPipe: pipePeer} {
		must(copied.Write([]byte("through the copy"), nil))
		read(t, peer).expect(t, loop, "through the copy")
	}

	for want, err := range map[string]error{
		"EINVAL":            testkit.ErrorOf(pipe.WriteHandle([]byte("x"), tcp, nil)),
		"EBADF":             testkit.ErrorOf(sender.TryWriteHandle([]byte("x"), must(handles.NewTCP(loop)))),
		"at least one byte": testkit.ErrorOf(sender.WriteHandle(nil, tcp, nil)),
		"nil handle":        testkit.ErrorOf(sender.WriteHandle([]byte("x"), nil, nil)),
	} {
		assert.ErrorContains(t, err, want)
	}
}

func TestClosingAHandleThatWaitsToBeSent(t *testing.T) {
	loop := testkit.NewLoop(t)
	sender, receiver := socketPair(t, loop, true)
	tcp, closed := must(handles.NewTCPFamily(loop, libuv.IPv4)), false
	var written testkit.Outcome
	must(sender.Write(make([]byte, 4<<20), nil))
	must(sender.WriteHandle([]byte("x"), tcp, written.Done))
	require.NoError(t, tcp.Close(func() { closed = true }))
	testkit.Until(t, loop, func() bool { return closed })
	read(t, receiver)
	assert.ErrorIs(t, written.Await(t, loop), libuv.EBADF)
}

func TestAPipeRefusesFilesThatCannotBePolled(t *testing.T) {
	loop := testkit.NewLoop(t)
	for _, path := range []string{filepath.Join(t.TempDir(), "file"), os.DevNull} {
		file := must(os.Create(path))
		assert.Equal(t, libuv.FileHandle, must(handles.Guess(file)))
		assert.ErrorContains(t, must(handles.NewPipe(loop, false)).Open(file), "type is file, not pipe")
		assert.ErrorIs(t, testkit.ErrorOf(handles.NewPoll(loop, file)), libuv.EPERM)
		assert.ErrorIs(t, testkit.ErrorOf(handles.NewTTY(loop, file)), libuv.EINVAL)
		require.NoError(t, file.Close())
	}
	assert.ErrorContains(t, must(handles.NewPipe(loop, false)).Open(nil), "nil file")
}

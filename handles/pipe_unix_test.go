//go:build unix

package handles_test

import (
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func TestUnixSocket(t *testing.T) {
	t.Chdir(t.TempDir())
	loop, longest := testkit.NewLoop(t), strings.Repeat("s", len(syscall.RawSockaddrUnix{}.Path)-1)
	if libuv.Version().AtLeast(1, 48) { // which needs no room for a NUL
		longest += "s"
	}
	server := must(handles.NewPipe(loop, false))
	assert.ErrorIs(t, server.Bind(longest+"s"), libuv.EINVAL)
	for name, want := range map[string]error{longest + "s": libuv.ENAMETOOLONG, "a\x00b": libuv.EINVAL} {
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

func socketPair(t *testing.T, loop *libuv.Loop, ipc bool) (a, b *handles.Pipe) {
	fileA, fileB, err := handles.SocketPair()
	require.NoError(t, err)
	return adopt(t, loop, fileA, ipc), adopt(t, loop, fileB, ipc)
}

func TestAnAdoptedDescriptorIsNeverClosedTwice(t *testing.T) {
	loop := testkit.NewLoop(t)
	for _, fileFirst := range []bool{true, false} {
		file, peer, err := handles.SocketPair()
		require.NoError(t, err)
		first, second := must(handles.NewPipe(loop, false)), must(handles.NewPipe(loop, false))
		require.NoError(t, first.Open(file))
		require.NoError(t, second.Open(file))
		closers := []func() error{func() error { return first.Close(nil) }, func() error { return second.Close(nil) }, file.Close}
		if fileFirst {
			closers[0], closers[2] = closers[2], closers[0]
		}
		// Each freed number goes to a bystander, which a second close would hit.
		bystanders := []*os.File{peer}
		for _, closeOne := range closers {
			require.NoError(t, closeOne())
			bystanders = append(bystanders, must(os.Open(os.DevNull)))
			testkit.Run(t, loop)
		}
		for _, bystander := range bystanders {
			assert.NoError(t, bystander.Close())
		}
	}
}

package handles_test

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

// socketPair returns the two ends of a named pipe, which stands in for a Unix socket.
func socketPair(t *testing.T, loop *libuv.Loop, ipc bool) (a, b *handles.Pipe) {
	server, name := must(handles.NewPipe(loop, false)), testkit.PipeName(t)
	a, b = must(handles.NewPipe(loop, ipc)), must(handles.NewPipe(loop, ipc))
	var arrived, connected testkit.Outcome
	require.NoError(t, server.Bind(name))
	require.NoError(t, server.Listen(1, func(error) { arrived.Done(server.Accept(b)) }))
	must(a.Connect(name, connected.Done))
	require.NoError(t, connected.Await(t, loop))
	require.NoError(t, arrived.Await(t, loop))
	closed := false
	require.NoError(t, server.Close(func() { closed = true }))
	testkit.Until(t, loop, func() bool { return closed })
	return a, b
}

func TestNamedPipe(t *testing.T) {
	loop, name := testkit.NewLoop(t), testkit.PipeName(t)
	server := must(handles.NewPipe(loop, false))
	require.NoError(t, server.SetPendingInstances(2))
	assert.ErrorIs(t, server.Bind(name+strings.Repeat("x", 256)), libuv.ENAMETOOLONG)
	require.NoError(t, server.Bind(name))
	servePipe(t, loop, server, name)

	var connected testkit.Outcome
	must(must(handles.NewPipe(loop, false)).Connect(testkit.PipeName(t), connected.Done))
	assert.ErrorIs(t, connected.Await(t, loop), fs.ErrNotExist)
}

// In C, each of these ends in a crash.
func TestPipesThatAreUsedTwoWays(t *testing.T) {
	loop := testkit.NewLoop(t)
	counted, failed := must(handles.NewPipe(loop, false)), must(handles.NewPipe(loop, false))
	require.NoError(t, counted.SetPendingInstances(8))
	assert.Error(t, counted.Bind(`Q:\no\pipe`))

	var connected testkit.Outcome
	must(failed.Connect(testkit.PipeName(t), connected.Done))
	require.Error(t, connected.Await(t, loop))
	assert.ErrorIs(t, failed.Bind(testkit.PipeName(t)), libuv.EINVAL)
	options := handles.ProcessOptions{File: "cmd", Stdio: []handles.Stdio{handles.CreatePipe(failed, handles.ChildReads)}}
	assert.ErrorContains(t, testkit.ErrorOf(handles.Spawn(loop, options, func(handles.Exit) {})), "must be new")

	readEnd, writeEnd, err := handles.PipePair()
	require.NoError(t, err)
	assert.ErrorIs(t, must(handles.NewPipe(loop, true)).Open(readEnd), errors.ErrUnsupported)
	assert.ErrorIs(t, testkit.ErrorOf(handles.NewPoll(loop, readEnd)), errors.ErrUnsupported)
	require.NoError(t, errors.Join(readEnd.Close(), writeEnd.Close()))

	client, _ := tcpPair(t, loop)
	assert.ErrorIs(t, client.Accept(must(handles.NewTCP(loop))), libuv.EAGAIN)
	assert.NoError(t, tcpListener(t, loop, 0))
}

func tcpListener(t *testing.T, loop *libuv.Loop, backlog int) error {
	server := must(handles.NewTCP(loop))
	require.NoError(t, server.Bind(anyLoopbackPort, 0))
	return server.Listen(backlog, func(error) {})
}

func TestShuttingAPipeDownSoonClosesIt(t *testing.T) {
	loop := testkit.NewLoop(t)
	a, b := socketPair(t, loop, false)
	fromA, fromB := read(t, b), read(t, a)
	must(a.Write([]byte("last"), nil))
	must(a.Shutdown(nil))
	fromA.expect(t, loop, "last")

	// Meanwhile, libuv has a timer of its own among the loop's handles.
	later, shown := must(handles.NewTimer(loop)), []libuv.Handle{}
	require.NoError(t, loop.Walk(func(h libuv.Handle) { shown = append(shown, h) }))
	assert.ElementsMatch(t, []libuv.Handle{a, b, later}, shown)

	assert.Equal(t, io.EOF, fromA.end.Await(t, loop))
	assert.Equal(t, io.EOF, fromB.end.Await(t, loop))
	assert.ErrorIs(t, a.ReadStart(func([]byte, error) {}), libuv.ENOTCONN)
}

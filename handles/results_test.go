package handles_test

import (
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func TestAClosingHandleGivesTheResultsOfC(t *testing.T) {
	loop := testkit.NewLoop(t)
	tcp, pipe, udp := must(handles.NewTCP(loop)), must(handles.NewPipe(loop, false)), boundUDP(t, loop)
	timer, events, poller := must(handles.NewTimer(loop)), must(handles.NewFSEvent(loop)), must(handles.NewFSPoll(loop))
	require.NoError(t, loop.Walk(func(h libuv.Handle) { assert.NoError(t, h.Close(nil)) }))
	data := []byte("x")
	for code, errs := range map[libuv.Errno][]error{
		libuv.EBADF: {
			testkit.ErrorOf(tcp.Fileno()), testkit.ErrorOf(tcp.Write(data, nil)), testkit.ErrorOf(pipe.TryWrite(data)),
			testkit.ErrorOf(tcp.LocalAddr()), testkit.ErrorOf(pipe.RemoteName()), testkit.ErrorOf(udp.RecvBufferSize(0)),
			pipe.Chmod(handles.Readable), udp.SetTTL(1), tcp.CloseReset(nil), udp.TrySend(data, netip.AddrPort{}),
		},
		libuv.EINVAL: {
			tcp.Bind(anyLoopbackPort, 0), pipe.Bind(testkit.PipeName(t)), tcp.Listen(1, nil),
			tcp.ReadStart(func([]byte, error) {}), timer.Start(0, 0, func() {}), testkit.ErrorOf(events.Path()), timer.Again(),
		},
		libuv.ENOTCONN: {testkit.ErrorOf(tcp.Shutdown(nil)), udp.Disconnect()},
		libuv.EAGAIN:   {tcp.Accept(must(handles.NewTCP(loop)))},
	} {
		for _, err := range errs {
			assert.ErrorIs(t, err, code)
			assert.ErrorIs(t, err, libuv.ErrClosed)
		}
	}
	assert.NoError(t, errors.Join(
		tcp.ReadStop(), udp.RecvStop(), timer.Stop(), events.Stop(), poller.Stop(), tcp.SetNoDelay(true), timer.SetRepeat(0), tcp.Unref()))
	assert.False(t, tcp.HasRef())
}

func TestAHandleCanBeStoppedUntilItsCloseCallbackReturns(t *testing.T) {
	loop := testkit.NewLoop(t)
	timer := must(handles.NewTimer(loop))
	var stopped testkit.Outcome
	require.NoError(t, timer.Close(func() { stopped.Done(timer.Stop()) }))
	assert.NoError(t, stopped.Await(t, loop))
	assert.ErrorIs(t, timer.Stop(), libuv.ErrClosed)
}

func TestAClosingTimerThatWasStartedAcceptsAgain(t *testing.T) {
	loop := testkit.NewLoop(t)
	timer := must(handles.NewTimer(loop))
	require.NoError(t, timer.Start(time.Hour, time.Hour, func() {}))
	var repeated testkit.Outcome
	require.NoError(t, timer.Close(func() { repeated.Done(timer.Again()) }))
	assert.NoError(t, timer.Again())
	assert.False(t, timer.IsActive())
	assert.NoError(t, repeated.Await(t, loop))
	assert.ErrorIs(t, timer.Again(), libuv.ErrClosed)
}

func TestATimerWithNoTimeoutStaysDueOnceStopped(t *testing.T) {
	loop := testkit.NewLoop(t)
	timer := must(handles.NewTimer(loop))
	require.NoError(t, timer.Start(0, 0, func() {
		for _, stop := range []func() error{timer.Stop, func() error { return timer.Close(nil) }} {
			assert.NoError(t, timer.Start(0, time.Hour, func() { t.Error("it was stopped") }))
			assert.NoError(t, stop())
			assert.Zero(t, timer.DueIn())
			assert.Equal(t, time.Hour, timer.Repeat())
		}
	}))
	testkit.Run(t, loop)
}

func TestAcceptLooksForAConnectionBeforeItLooksAtTheClient(t *testing.T) {
	loop := testkit.NewLoop(t)
	open, other := tcpPair(t, loop)
	assert.ErrorIs(t, other.Accept(open), libuv.EAGAIN)
	assert.ErrorIs(t, must(handles.NewPipe(loop, false)).Accept(open), libuv.EAGAIN)
	if !testkit.Windows { // where only uv_accept can tell
		assert.ErrorIs(t, tcpServer(t, loop, nil).Accept(open), libuv.EAGAIN)
	}
}

func TestAPipeThatFailedToConnectCanListen(t *testing.T) {
	testkit.SkipOnWindows(t, "a bound pipe cannot connect")
	loop := testkit.NewLoop(t)
	pipe, name := must(handles.NewPipe(loop, false)), testkit.PipeName(t)
	require.NoError(t, pipe.Bind(name))
	var connected, arrived testkit.Outcome
	must(pipe.Connect(name, connected.Done))
	assert.ErrorIs(t, pipe.Listen(1, nil), libuv.EINVAL)
	assert.ErrorIs(t, connected.Await(t, loop), libuv.ECONNREFUSED)
	require.NoError(t, pipe.Listen(1, arrived.Done))
	must(must(handles.NewPipe(loop, false)).Connect(name, nil))
	assert.NoError(t, arrived.Await(t, loop))
}

func TestAServerCanListenAgainButCarriesNoData(t *testing.T) {
	loop := testkit.NewLoop(t)
	server := must(handles.NewTCP(loop))
	require.NoError(t, server.Bind(anyLoopbackPort, 0))
	var arrived testkit.Outcome
	require.NoError(t, server.Listen(1, func(error) { t.Error("the callback was replaced") }))
	require.NoError(t, server.Listen(128, arrived.Done))
	assert.True(t, server.IsActive())
	assert.False(t, server.IsReadable() || server.IsWritable())
	assert.ErrorIs(t, testkit.ErrorOf(server.Write([]byte("x"), nil)), libuv.EPIPE)
	assert.ErrorIs(t, testkit.ErrorOf(server.TryWrite([]byte("x"))), libuv.EPIPE)
	must(dial(t, loop, must(server.LocalAddr())))
	assert.NoError(t, arrived.Await(t, loop))
}

func TestCallbacksThatMayBeNullInCMayBeNil(t *testing.T) {
	dir := t.TempDir() // to be removed after its watchers have closed
	loop := testkit.NewLoop(t)
	require.NoError(t, must(handles.NewAsync(loop, nil)).Send())
	require.NoError(t, must(handles.NewFSEvent(loop)).Start(dir, false, nil))
	require.NoError(t, must(handles.NewFSPoll(loop)).Start(filepath.Join(dir, "missing"), time.Millisecond, nil))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "new"), nil, 0o600))

	server, client, accepted := must(handles.NewTCP(loop)), must(handles.NewTCP(loop)), must(handles.NewTCP(loop))
	require.NoError(t, server.Bind(anyLoopbackPort, 0))
	require.NoError(t, server.Listen(1, nil))
	request := must(client.Connect(must(server.LocalAddr()), nil))
	testkit.Until(t, loop, func() bool { return !request.Pending() && server.Accept(accepted) == nil })

	a, b, err := handles.SocketPair()
	require.NoError(t, err)
	poll := must(handles.NewPoll(loop, a))
	require.NoError(t, errors.Join(poll.Start(handles.Writable, nil), a.Close(), b.Close()))
	testkit.Until(t, loop, func() bool { return !poll.IsActive() })
}

func TestAHandleLendsItsDescriptor(t *testing.T) {
	loop := testkit.NewLoop(t)
	assert.ErrorIs(t, testkit.ErrorOf(must(handles.NewTCP(loop)).SyscallConn()), libuv.EBADF)
	a, _ := tcpPair(t, loop)
	raw, lent := must(a.SyscallConn()), uintptr(0)
	require.NoError(t, raw.Control(func(fd uintptr) { lent = fd }))
	assert.Equal(t, must(a.Fileno()), lent)
	assert.Equal(t, libuv.TCPHandle, must(handles.Guess(a)))
	assert.Equal(t, libuv.TCPHandle, must(handles.Guess(handles.FD(lent))))
	assert.NoError(t, raw.Write(func(uintptr) bool { return true }))
	assert.ErrorIs(t, raw.Read(func(uintptr) bool { return false }), libuv.EAGAIN)

	testkit.Elsewhere(func() { assert.NoError(t, raw.Control(func(uintptr) {}), "between runs") })
	require.NoError(t, a.Close(nil))
	assert.ErrorIs(t, raw.Control(func(uintptr) { t.Error("lent after Close") }), libuv.ErrClosed)
}

package handles_test

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func TestTCPHalfClose(t *testing.T) {
	loop := testkit.NewLoop(t)
	a, b := tcpPair(t, loop)
	assert.Equal(t, must(a.LocalAddr()), must(b.RemoteAddr()))
	var shutDown testkit.Outcome
	must(a.Write([]byte("request"), nil))
	request := must(a.Shutdown(shutDown.Done))
	assert.False(t, a.IsWritable())
	assert.ErrorIs(t, testkit.ErrorOf(a.Write([]byte("x"), nil)), libuv.EPIPE)
	assert.ErrorIs(t, testkit.ErrorOf(a.Shutdown(nil)), libuv.ENOTCONN)
	assert.ErrorIs(t, a.CloseReset(nil), libuv.EINVAL)
	assert.False(t, a.IsClosing())

	got := read(t, b)
	assert.Equal(t, io.EOF, got.end.Await(t, loop))
	assert.Equal(t, "request", string(got.data))
	assert.NoError(t, shutDown.Await(t, loop))
	assert.False(t, request.Pending())
	must(b.Write([]byte("reply"), nil))
	read(t, a).expect(t, loop, "reply")
}

func TestTCPReset(t *testing.T) {
	loop := testkit.NewLoop(t)
	a, b := tcpPair(t, loop)
	got := read(t, b)
	require.NoError(t, a.CloseReset(nil))
	assert.ErrorIs(t, got.end.Await(t, loop), syscall.ECONNRESET)
	assert.ErrorIs(t, a.CloseReset(nil), libuv.ErrClosed)
}

func TestARefusedConnectionCancelsItsWrites(t *testing.T) {
	testkit.SkipOnWindows(t, "a write is refused while the handle connects")
	loop := testkit.NewLoop(t)
	address, client := unusedPort(t, loop), must(handles.NewTCP(loop))
	var connected, written testkit.Outcome
	request := must(client.Connect(address, connected.Done))
	assert.True(t, request.Pending())
	must(client.Write([]byte("early"), written.Done))
	assert.ErrorIs(t, testkit.ErrorOf(client.Connect(address, connected.Done)), libuv.EALREADY)
	assert.ErrorIs(t, testkit.ErrorOf(client.Shutdown(nil)), libuv.ENOTCONN)
	assert.Equal(t, &libuv.Error{Op: "uv_tcp_connect", Path: address.String(), Code: libuv.ECONNREFUSED}, connected.Await(t, loop))
	assert.ErrorIs(t, written.Await(t, loop), libuv.ECANCELED)
	assert.ErrorIs(t, client.Listen(1, func(error) {}), libuv.EINVAL)
}

func TestClosingCancelsAConnect(t *testing.T) {
	loop := testkit.NewLoop(t)
	client := must(handles.NewTCP(loop))
	var connected testkit.Outcome
	must(client.Connect(unusedPort(t, loop), connected.Done))
	require.NoError(t, client.Close(nil))
	if err := connected.Await(t, loop); !testkit.Windows || !errors.Is(err, libuv.ECONNREFUSED) { // there, it may be over already
		assert.ErrorIs(t, err, libuv.ECANCELED)
	}
}

func TestTCPBind(t *testing.T) {
	loop := testkit.NewLoop(t)
	address := must(tcpServer(t, loop, nil).LocalAddr())
	second := must(handles.NewTCP(loop))
	assert.ErrorContains(t, second.Bind(netip.AddrPort{}, 0), "not a valid IP address")
	assert.ErrorContains(t, second.Bind(netip.MustParseAddrPort("[fe80::1%nowhere]:0"), 0), "names no interface")
	assert.ErrorContains(t, second.Bind(address, 1<<9), "unknown flags")
	require.NoError(t, second.Bind(address, 0))
	assert.ErrorIs(t, second.Listen(1, func(error) {}), libuv.EADDRINUSE)

	if testkit.Windows {
		assert.ErrorIs(t, must(handles.NewTCP(loop)).Bind(anyLoopbackPort, handles.TCPReusePort), errors.ErrUnsupported)
		return
	}
	address = anyLoopbackPort
	for range 2 {
		if sharer := must(handles.NewTCP(loop)); testkit.Since(t, 49, sharer.Bind(address, handles.TCPReusePort)) {
			assert.NoError(t, sharer.Listen(1, func(error) {}))
			address = must(sharer.LocalAddr())
		}
	}
}

func TestTCPOverIPv6(t *testing.T) {
	skipWithoutIPv6(t)
	loop := testkit.NewLoop(t)
	server := must(handles.NewTCPFamily(loop, libuv.IPv6))
	require.NoError(t, server.Bind(netip.MustParseAddrPort("[::1]:0"), handles.TCPIPv6Only))
	require.NoError(t, server.Listen(1, func(error) {}))
	address := must(server.LocalAddr())
	assert.Equal(t, netip.IPv6Loopback(), address.Addr())
	assert.Equal(t, address, must(must(dial(t, loop, address)).RemoteAddr()))
}

func TestAServerSurvivesBadAccepts(t *testing.T) {
	testkit.SkipOnWindows(t, "libuv reports several connections before the first is accepted")
	loop, other := testkit.NewLoop(t), testkit.NewLoop(t)
	server, waiting := must(handles.NewTCP(loop)), 0
	require.NoError(t, server.Bind(anyLoopbackPort, 0))
	require.NoError(t, server.Listen(8, func(error) { waiting++ }))
	assert.ErrorIs(t, server.Accept(must(handles.NewTCP(loop))), libuv.EAGAIN)
	first, second := must(dial(t, loop, must(server.LocalAddr()))), must(dial(t, loop, must(server.LocalAddr())))
	testkit.Until(t, loop, func() bool { return waiting == 1 })

	closed := must(handles.NewTCP(loop))
	require.NoError(t, closed.Close(nil))
	assert.ErrorIs(t, server.Accept(closed), libuv.ErrClosed)
	assert.ErrorIs(t, server.Accept(first), libuv.EBUSY)
	assert.ErrorContains(t, server.Accept(must(handles.NewTCP(other))), "another loop")
	assert.ErrorContains(t, server.Accept(nil), "nil handle")
	assert.NoError(t, server.Listen(8, func(error) { waiting++ }), "while a connection waits")
	assert.ErrorIs(t, server.ReadStart(func([]byte, error) {}), libuv.ENOTCONN)
	assert.ErrorIs(t, testkit.ErrorOf(server.Connect(anyLoopbackPort, func(error) {})), libuv.EISCONN)

	for i, client := range []*handles.TCP{first, second} {
		testkit.Until(t, loop, func() bool { return waiting == i+1 })
		accepted := must(handles.NewTCP(loop))
		require.NoError(t, server.Accept(accepted))
		assert.Equal(t, must(client.LocalAddr()), must(accepted.RemoteAddr()))
	}
}

func TestTCPAdoptsGosSockets(t *testing.T) {
	loop := testkit.NewLoop(t)
	listener := must(net.ListenTCP("tcp", net.TCPAddrFromAddrPort(anyLoopbackPort)))
	server, accepted := must(handles.NewTCP(loop)), must(handles.NewTCP(loop))
	require.NoError(t, server.Open(listener))
	assert.ErrorIs(t, server.Open(listener), libuv.EBUSY)
	if testkit.Windows {
		assert.ErrorContains(t, must(handles.NewUDP(loop)).Open(listener), "type is tcp, not udp")
	}
	require.NoError(t, listener.Close())
	assert.ErrorIs(t, accepted.Open(listener), libuv.EBADF)

	var arrived testkit.Outcome
	require.NoError(t, server.Listen(1, func(error) { arrived.Done(server.Accept(accepted)) }))
	conn := must(net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(must(server.LocalAddr()))))
	defer conn.Close()
	must(conn.Write([]byte("from net")))
	require.NoError(t, arrived.Await(t, loop))
	read(t, accepted).expect(t, loop, "from net")
}

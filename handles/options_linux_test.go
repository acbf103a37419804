package handles_test

import (
	"net/netip"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func TestTCPOptionsReachTheSocket(t *testing.T) {
	loop := testkit.NewLoop(t)
	assert.ErrorIs(t, testkit.ErrorOf(must(handles.NewTCP(loop)).Fileno()), libuv.EBADF)
	assert.ErrorIs(t, testkit.ErrorOf(handles.NewTCPFamily(loop, 77)), libuv.EINVAL)
	tcp := must(handles.NewTCPFamily(loop, libuv.IPv4))
	option := func(level, name int) int { return must(unix.GetsockoptInt(int(must(tcp.Fileno())), level, name)) }

	require.NoError(t, tcp.SetNoDelay(true))
	assert.Equal(t, 1, option(unix.IPPROTO_TCP, unix.TCP_NODELAY))
	require.NoError(t, tcp.SetKeepAlive(1500*time.Millisecond))
	assert.Equal(t, 2, option(unix.IPPROTO_TCP, unix.TCP_KEEPIDLE))
	require.NoError(t, tcp.SetKeepAlive(0))
	assert.Zero(t, option(unix.SOL_SOCKET, unix.SO_KEEPALIVE))
	assert.ErrorIs(t, tcp.SetKeepAlive(-time.Second), libuv.EINVAL)
	if testkit.Since(t, 52, tcp.SetKeepAliveProbes(time.Minute, 7*time.Second, 3)) {
		assert.Equal(t, 7, option(unix.IPPROTO_TCP, unix.TCP_KEEPINTVL))
		assert.Equal(t, 3, option(unix.IPPROTO_TCP, unix.TCP_KEEPCNT))
	}
	assert.NoError(t, tcp.SetSimultaneousAccepts(false))
	assert.Equal(t, 2*8192, must(tcp.SendBufferSize(8192)))
	assert.Equal(t, option(unix.SOL_SOCKET, unix.SO_RCVBUF), must(tcp.RecvBufferSize(0)))
}

func TestMulticastAndBroadcast(t *testing.T) {
	if !testkit.InNetworkNamespace(t) {
		return
	}
	loop, local := testkit.NewLoop(t), anyLoopbackPort.Addr()
	sender, receiver := boundUDP(t, loop), must(handles.NewUDP(loop))
	require.NoError(t, receiver.Bind(netip.MustParseAddrPort("0.0.0.0:4000"), handles.UDPReuseAddr))
	in := receive(t, receiver)
	send := func(message, to string) error {
		return sender.TrySend([]byte(message), netip.AddrPortFrom(netip.MustParseAddr(to), 4000))
	}
	group, sourced := netip.MustParseAddr("239.255.0.1"), netip.MustParseAddr("232.0.0.1")
	require.NoError(t, sender.SetMulticastInterface(local))
	require.NoError(t, sender.SetMulticastLoop(true))
	require.NoError(t, sender.SetMulticastTTL(3))
	require.NoError(t, sender.SetTTL(9))
	for option, want := range map[int]int{unix.IP_MULTICAST_TTL: 3, unix.IP_TTL: 9} {
		assert.Equal(t, want, must(unix.GetsockoptInt(int(must(sender.Fileno())), unix.IPPROTO_IP, option)))
	}
	assert.ErrorIs(t, sender.SetTTL(256), libuv.EINVAL)

	require.NoError(t, receiver.SetMembership(group, local, handles.JoinGroup))
	require.NoError(t, receiver.SetSourceMembership(sourced, local, local, handles.JoinGroup))
	require.NoError(t, send("group", "239.255.0.1"))
	require.NoError(t, send("source", "232.0.0.1"))
	in.expect(t, loop, "group", "source")
	require.NoError(t, receiver.SetMembership(group, local, handles.LeaveGroup))
	require.NoError(t, send("after leaving", "239.255.0.1"))
	assert.ErrorIs(t, receiver.SetMembership(netip.Addr{}, local, handles.JoinGroup), libuv.EINVAL)

	assert.ErrorIs(t, send("refused", "127.255.255.255"), libuv.EACCES)
	require.NoError(t, sender.SetBroadcast(true))
	require.NoError(t, send("broadcast", "127.255.255.255"))
	in.expect(t, loop, "broadcast")
}

func TestICMPErrorsReachTheReceiver(t *testing.T) {
	loop := testkit.NewLoop(t)
	udp, gone := must(handles.NewUDP(loop)), boundUDP(t, loop)
	if !testkit.Since(t, 52, udp.Bind(anyLoopbackPort, handles.UDPRecvErrors)) {
		return
	}
	to, in := must(gone.LocalAddr()), receive(t, udp)
	require.NoError(t, gone.Close(nil))
	require.NoError(t, udp.TrySend([]byte("x"), to))
	testkit.Until(t, loop, func() bool { return in.failure.Calls > 0 })
	assert.ErrorIs(t, in.failure.Err, libuv.ECONNREFUSED)
	assert.Empty(t, in.messages)
}

func TestUDPInBatches(t *testing.T) {
	loop := testkit.NewLoop(t)
	sender, receiver := boundUDP(t, loop), must(handles.NewUDPWith(loop, handles.UDPOptions{Family: libuv.IPv4, Batch: true}))
	require.NoError(t, receiver.Bind(anyLoopbackPort, 0))
	assert.True(t, receiver.Batching())
	assert.False(t, sender.Batching())
	var datagrams []handles.Datagram
	var want []string
	for i := range 70 {
		want = append(want, strconv.Itoa(i))
		datagrams = append(datagrams, handles.Datagram{Data: []byte(want[i]), Addr: must(receiver.LocalAddr())})
	}
	sent, err := sender.TrySendBatch(datagrams)
	if testkit.Since(t, 50, err) {
		assert.Equal(t, len(datagrams), sent)
	}
	for _, d := range datagrams[sent:] {
		require.NoError(t, sender.TrySend(d.Data, d.Addr))
	}
	receive(t, receiver).expect(t, loop, want...)

	// libuv goes on with a batch after the handle is closed.
	require.NoError(t, receiver.RecvStop())
	for _, d := range datagrams[:3] {
		require.NoError(t, sender.TrySend(d.Data, d.Addr))
	}
	require.NoError(t, receiver.RecvStart(func(handles.Datagram, error) { assert.NoError(t, receiver.Close(nil)) }))
	testkit.Run(t, loop)
}

package handles_test

import (
	"net"
	"net/netip"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func boundUDP(t *testing.T, loop *libuv.Loop) *handles.UDP {
	udp := must(handles.NewUDP(loop))
	require.NoError(t, udp.Bind(anyLoopbackPort, 0))
	return udp
}

type inbox struct {
	messages []string
	from     netip.AddrPort
	failure  testkit.Outcome
}

func receive(t *testing.T, udp *handles.UDP) *inbox {
	in := new(inbox)
	require.NoError(t, udp.RecvStart(func(d handles.Datagram, err error) {
		if err != nil {
			in.failure.Done(err)
		} else {
			in.messages, in.from = append(in.messages, string(d.Data)), d.Addr
		}
	}))
	return in
}

func (in *inbox) expect(t *testing.T, loop *libuv.Loop, want ...string) {
	t.Helper()
	testkit.Until(t, loop, func() bool { return len(in.messages) >= len(want) })
	assert.Equal(t, want, in.messages)
	in.messages = nil
}

func TestUDPSendAndReceive(t *testing.T) {
	loop := testkit.NewLoop(t)
	sender, receiver := boundUDP(t, loop), boundUDP(t, loop)
	to, largest := must(receiver.LocalAddr()), strings.Repeat("x", 65507)
	var sent, tooLarge testkit.Outcome
	require.NoError(t, sender.TrySend([]byte("at once"), to))
	require.NoError(t, sender.TrySend(nil, to))
	request := must(sender.Sendv([][]byte{nil, []byte("a"), []byte("b")}, to, sent.Done))
	must(sender.Sendv(nil, to, nil))
	count, size := sender.SendQueue()
	assert.Equal(t, [2]int{2, 2}, [2]int{count, size})
	assert.ErrorIs(t, sender.TrySend(nil, to), libuv.EAGAIN)
	must(sender.Send([]byte(largest), to, nil))
	must(sender.Send([]byte(largest+"x"), to, tooLarge.Done))

	in := receive(t, receiver)
	in.expect(t, loop, "at once", "", "ab", "", largest)
	assert.Equal(t, must(sender.LocalAddr()), in.from)
	assert.NoError(t, sent.Await(t, loop))
	assert.False(t, request.Pending())
	assert.ErrorIs(t, tooLarge.Await(t, loop), libuv.EMSGSIZE)

	assert.ErrorIs(t, receiver.RecvStart(func(handles.Datagram, error) {}), libuv.EALREADY)
	require.NoError(t, receiver.RecvStop())
	assert.False(t, receiver.IsActive())
}

func TestStoppingInTheCallbackLosesNoDatagram(t *testing.T) {
	loop := testkit.NewLoop(t)
	udp := boundUDP(t, loop)
	for _, message := range []string{"first", "second"} {
		require.NoError(t, udp.TrySend([]byte(message), must(udp.LocalAddr())))
	}
	require.NoError(t, udp.RecvStart(func(handles.Datagram, error) { assert.NoError(t, udp.RecvStop()) }))
	testkit.Run(t, loop)
	receive(t, udp).expect(t, loop, "second")
}

func TestConnectedUDP(t *testing.T) {
	loop := testkit.NewLoop(t)
	client, server, none := boundUDP(t, loop), boundUDP(t, loop), netip.AddrPort{}
	address := must(server.LocalAddr())
	assert.ErrorIs(t, client.TrySend(nil, none), libuv.EDESTADDRREQ)
	require.NoError(t, client.Connect(address))
	assert.Equal(t, address, must(client.RemoteAddr()))
	assert.ErrorIs(t, client.TrySend(nil, address), libuv.EISCONN)
	must(client.Send([]byte("hello"), none, nil))
	receive(t, server).expect(t, loop, "hello")

	// The refusal comes back to a handle that only sends, with a send queued.
	require.NoError(t, server.Close(nil))
	var queued testkit.Outcome
	must(client.Send([]byte("refused"), none, nil))
	must(client.Send([]byte("behind it"), none, queued.Done))
	assert.ErrorIs(t, queued.Await(t, loop), libuv.ECONNREFUSED)

	require.NoError(t, client.Disconnect())
	assert.ErrorIs(t, testkit.ErrorOf(client.RemoteAddr()), libuv.ENOTCONN)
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

func TestUDPAdoptsGosSockets(t *testing.T) {
	loop := testkit.NewLoop(t)
	conn := must(net.ListenUDP("udp", net.UDPAddrFromAddrPort(anyLoopbackPort)))
	defer conn.Close()
	udp, second := must(handles.NewUDP(loop)), must(handles.NewUDP(loop))
	require.NoError(t, udp.Open(conn))
	if testkit.Since(t, 52, second.OpenWith(conn, 0)) {
		assert.Equal(t, must(udp.LocalAddr()), must(second.LocalAddr()))
	}
	must(conn.WriteToUDPAddrPort([]byte("to itself"), must(udp.LocalAddr())))
	receive(t, udp).expect(t, loop, "to itself")
	testkit.Since(t, 49, must(handles.NewUDP(loop)).Bind(anyLoopbackPort, handles.UDPReusePort))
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

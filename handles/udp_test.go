package handles_test

import (
	"errors"
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
	must(sender.Send(nil, to, nil))
	assert.ErrorIs(t, testkit.ErrorOf(sender.Sendv(nil, to, nil)), libuv.EINVAL)
	count, size := sender.SendQueue()
	assert.Equal(t, [2]int{2, testkit.ByPlatform(2, 0)}, [2]int{count, size})
	assert.ErrorIs(t, sender.TrySend(nil, to), libuv.EAGAIN)
	must(sender.Send([]byte(largest), to, nil))
	if _, err := sender.Send([]byte(largest+"x"), to, tooLarge.Done); testkit.Windows {
		tooLarge.Done(err) // there it is refused at once
	}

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

func TestClosingInTheReceiveCallbackCancelsEachQueuedSend(t *testing.T) {
	testkit.SkipOnWindows(t, "no send is ever queued")
	loop := testkit.NewLoop(t)
	udp, cancelled, closed := boundUDP(t, loop), 0, false
	self := must(udp.LocalAddr())
	const sends = 1000 // more than libuv fails in one turn
	require.NoError(t, udp.RecvStart(func(handles.Datagram, error) {
		assert.NoError(t, udp.Close(func() { closed = cancelled == sends }))
	}))
	must(udp.Send([]byte("first"), self, func(error) {
		for range sends { // from here they wait for the poller, which finds the handle readable too
			must(udp.Send(nil, self, func(err error) {
				assert.ErrorIs(t, err, libuv.ECANCELED)
				cancelled++
			}))
		}
	}))
	testkit.Run(t, loop)
	assert.True(t, closed)
}

func TestASendThatFailsTakesNoOtherWithIt(t *testing.T) {
	testkit.SkipOnWindows(t, "no send is ever queued")
	loop := testkit.NewLoop(t)
	sender, receiver := boundUDP(t, loop), boundUDP(t, loop)
	to, tooLarge := must(receiver.LocalAddr()), make([]byte, 70_000)
	outcomes := make([]testkit.Outcome, 50)
	var want []string
	for i := range outcomes {
		data := tooLarge
		if i%7 != 1 {
			want = append(want, strings.Repeat("x", i*50))
			data = []byte(want[len(want)-1])
		}
		must(sender.Send(data, to, outcomes[i].Done))
	}
	in := receive(t, receiver)
	for i := range outcomes {
		assert.Equal(t, i%7 == 1, errors.Is(outcomes[i].Await(t, loop), libuv.EMSGSIZE), "send %d", i)
	}
	testkit.Until(t, loop, func() bool { return len(in.messages) == len(want) || t.Failed() })
	assert.ElementsMatch(t, want, in.messages)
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
	if err := queued.Await(t, loop); !testkit.Windows { // where libuv drops a refusal
		assert.ErrorIs(t, err, libuv.ECONNREFUSED)
	}

	require.NoError(t, client.Disconnect())
	assert.ErrorIs(t, testkit.ErrorOf(client.RemoteAddr()), libuv.ENOTCONN)
}

func TestUDPAdoptsGosSockets(t *testing.T) {
	testkit.SkipOnWindows(t, "such a socket is tied to Go's completion port")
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

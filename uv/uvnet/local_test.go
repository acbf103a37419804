package uvnet_test

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// A witness notes which value each event had.
type witness struct {
	uv.Local[string]
	loop  *uv.Loop
	heard map[string]string
}

func newWitness(l *uv.Loop) *witness { return &witness{loop: l, heard: map[string]string{}} }

func (w *witness) note(event string)          { w.heard[event], _ = w.Get(w.loop) }
func (w *witness) as(value string, fn func()) { w.Run(w.loop, value, fn) }

func TestATLSSocketHasTheValuesOfItsHandshake(t *testing.T) {
	id := testkit.NewIdentity(t)
	id.Client.ServerName = "localhost"
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		w := newWitness(l)
		var raw, peer, client *uvnet.Socket
		w.as("dialler", func() { raw, peer = pair(tk, "tcp", anyPort) })
		accepted := uvnet.TLSServer(peer, id.Server)
		w.as("upgrader", func() { client = testkit.Must(uvnet.TLSClient(raw, id.Client).Await(tk)) })
		w.as("user", func() {
			client.OnData(func([]byte) { w.note("data") })
			client.OnEnd(func() { w.note("end") })
			client.OnClose(func(error) { w.note("close") })
			server := testkit.Must(accepted.Await(tk))
			testkit.Must(server.Send([]byte("a")))
			server.End()
		})
		assert.NoError(t, closed(tk, client))
		assert.Equal(t, map[string]string{"data": "upgrader", "end": "upgrader", "close": "upgrader"}, w.heard)
	})
}

func TestNoValuePassesFromAConnectionToItsServer(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		w := newWitness(l)
		accepted, r := uv.WithResolvers[*uvnet.Socket](l)
		server := testkit.Must(uvnet.Listen(l, "tcp", anyPort, r.Resolve))
		server.OnClose(func() { w.note("close") })
		client := testkit.Must(uvnet.Dial(l, "tcp", server.Addr().String()).Await(tk))
		peer := testkit.Must(accepted.Await(tk))
		server.Close()
		w.as("last request", peer.Close)
		assert.NoError(t, closed(tk, client))
		assert.Equal(t, map[string]string{"close": ""}, w.heard)
	})
}

func TestNoValuePassesBetweenTheUsersOfAUDPSocket(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		w := newWitness(l)
		var socket *uvnet.UDPSocket
		w.as("opener", func() { socket = testkit.Must(uvnet.ListenUDP(l, "udp", anyPort)) })
		self := netip.MustParseAddrPort(socket.Addr().String())
		note := func(event string) {
			w.note(event)
			if len(w.heard) == 2 {
				socket.Close()
			}
		}
		w.as("sender", func() {
			socket.OnMessage(func([]byte, netip.AddrPort) { note("message") })
			socket.OnDrain(func() { note("drain") })
			testkit.Must(socket.Handle().Send(nil, self, nil)) // loopback is never busy by itself
			for range 2 {
				testkit.Must(socket.SendTo(make([]byte, 40_000), self))
			}
		})
		assert.NoError(t, closed(tk, socket))
		assert.Equal(t, map[string]string{"message": "opener", "drain": "opener"}, w.heard)
	})
}

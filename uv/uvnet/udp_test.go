package uvnet_test

import (
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

func TestDatagramsKeepTheirBounds(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		server := testkit.Must(uvnet.ListenUDP(l, "udp", anyPort))
		defer server.Close()
		client := testkit.Must(uvnet.DialUDP(l, "udp", server.Addr().String()))
		server.OnMessageBorrowed(func(p []byte, from netip.AddrPort) {
			assert.Equal(t, client.Addr().String(), from.String())
			testkit.Must(server.SendTo(p, from))
		})
		sent := [][]byte{pattern(1), pattern(0), pattern(65507), pattern(300)}
		var got [][]byte
		client.OnMessage(func(p []byte, _ netip.AddrPort) {
			got = append(got, p)
			if len(got) == len(sent) {
				client.Close()
			}
		})
		assert.ErrorIs(t, testkit.ErrorOf(client.Send(pattern(65508))), libuv.EMSGSIZE)
		assert.ErrorIs(t, testkit.ErrorOf(server.Send(nil)), libuv.EDESTADDRREQ)
		for _, p := range sent {
			assert.True(t, testkit.Must(client.Send(p)))
		}
		assert.NoError(t, closed(tk, client))
		assert.Equal(t, sent, got)
		assert.ErrorIs(t, testkit.ErrorOf(client.Send(nil)), net.ErrClosed)
		assert.ErrorIs(t, testkit.ErrorOf(uvnet.ListenUDP(l, "udp", server.Addr().String())), libuv.EADDRINUSE)
	})
}

func TestARefusalLeavesTheSocketOpen(t *testing.T) {
	logged := captureLog(t)
	testkit.SkipOnWindows(t, "libuv drops a refusal")
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		gone := testkit.Must(uvnet.ListenUDP(l, "udp", anyPort))
		client := testkit.Must(uvnet.DialUDP(l, "udp", gone.Addr().String()))
		gone.Close()

		heard, r := uv.WithResolvers[error](l)
		stopListening := client.OnError(r.Resolve)
		testkit.Must(client.Send(nil))
		assert.ErrorIs(t, testkit.Must(heard.Await(tk)), libuv.ECONNREFUSED)

		stopListening()
		for range 3 {
			testkit.Must(client.Send(nil))
			require.NoError(t, look.AwaitPoll(tk))
		}
		assert.Equal(t, 1, strings.Count(logged.String(), "ECONNREFUSED"), logged)

		back := testkit.Must(uvnet.ListenUDP(l, "udp", gone.Addr().String()))
		back.OnMessage(func([]byte, netip.AddrPort) { back.Close() })
		testkit.Must(client.Send(nil))
		assert.NoError(t, closed(tk, back))
		client.Close()
	})
}

func TestSendsQueueBehindABusySocket(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		server := testkit.Must(uvnet.ListenUDP(l, "udp", anyPort))
		client := testkit.Must(uvnet.DialUDP(l, "udp", server.Addr().String()))
		client.OnDrain(client.Close)
		var got []byte
		server.OnMessage(func(p []byte, _ netip.AddrPort) {
			got = append(got, p[:min(len(p), 1)]...)
			if len(got) == 2 {
				server.Close()
			}
		})
		both := uv.All(l, closing(l, client), closing(l, server))
		testkit.Must(client.Handle().Send(nil, netip.AddrPort{}, nil)) // loopback is never busy by itself
		reused := make([]byte, 40_000)
		for i, wantReady := range []bool{true, false} {
			reused[0] = byte(i)
			assert.Equal(t, wantReady, testkit.Must(client.Send(reused)))
		}
		testkit.Must(both.Await(tk))
		assert.Equal(t, []byte{0, 1}, got)
	})
}

func TestCloseSendsWhatIsQueuedWhichHasALimit(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		server := testkit.Must(uvnet.ListenUDP(l, "udp", anyPort))
		server.OnMessage(func(p []byte, _ netip.AddrPort) {
			if string(p) == "queued" {
				server.Close()
			}
		})
		client := testkit.Must(uvnet.DialUDP(l, "udp", server.Addr().String()))
		testkit.Must(client.Handle().Send(nil, netip.AddrPort{}, nil)) // loopback is never busy by itself
		testkit.Must(client.Send([]byte("queued")))
		var err error
		for large := make([]byte, 60_000); err == nil; {
			_, err = client.Send(large)
		}
		assert.ErrorIs(t, err, libuv.ENOBUFS)
		client.Close()
		testkit.Must(uv.All(l, closing(l, client), closing(l, server)).Await(tk))
	})
}

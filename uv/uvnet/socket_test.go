package uvnet_test

import (
	"bytes"
	"io"
	"net"
	"net/netip"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

func TestSendCopiesAndOnDataOwns(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tk *uv.Task, a, b *uvnet.Socket) {
		want, reused := pattern(24<<20), make([]byte, 100_003)
		drains, full := 0, false
		a.OnDrain(func() { drains++ })
		for source := bytes.NewReader(want); source.Len() > 0; {
			full = !testkit.Must(a.Send(reused[:testkit.Must(source.Read(reused))]))
		}
		require.True(t, full)
		var kept [][]byte
		b.OnData(func(p []byte) { kept = append(kept, p) })
		testkit.Must(a.Flush().Await(tk))
		assert.Zero(t, a.Buffered())
		a.End()
		assert.ErrorIs(t, testkit.ErrorOf(a.Send(reused)), uvio.ErrEnded)
		require.NoError(t, closed(tk, b))
		assert.True(t, bytes.Equal(want, bytes.Join(kept, nil)))
		assert.Equal(t, 1, drains)
		assert.ErrorIs(t, testkit.ErrorOf(b.Send(reused)), net.ErrClosed)
	})
}

func TestAnEchoByPipeLosesNothingAtAHalfClose(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tk *uv.Task, a, b *uvnet.Socket) {
		want, echoed := pattern(16<<20), uvio.Pipe(b, b)
		testkit.Must(a.Send(want))
		a.End()
		assert.True(t, bytes.Equal(want, testkit.Must(io.ReadAll(a.Reader()))))
		assert.EqualValues(t, len(want), testkit.Must(echoed.Await(tk)))
	})
}

func TestAResetIsNeverAnEnd(t *testing.T) {
	testkit.SkipIfEmulated(t, "wine", "a reset that follows data reads as a clean end")
	for _, name := range []string{"tcp", "tls"} {
		for _, last := range []string{"", "libuv takes a hang-up after a short read for the end"} {
			testkit.RunTask(t, func(_ *uv.Loop, tk *uv.Task) {
				a, b := transports(t)[name](tk)
				got := ""
				b.OnData(func(p []byte) { got += string(p) })
				b.OnEnd(func() { t.Error("ended") })
				testkit.Must(a.Send([]byte(last)))
				require.NoError(t, a.Reset())
				assert.ErrorIs(t, closed(tk, b), libuv.ECONNRESET)
				assert.Equal(t, last, got)
			})
		}
	}
}

func TestResetsThatNobodyListensForDoNotStopTheServer(t *testing.T) {
	l := testkit.StartLoop(t)
	server := testkit.On(l, func(*uv.Task) *uvnet.Server {
		return testkit.Must(uvnet.Listen(l, "tcp", anyPort, func(s *uvnet.Socket) { uvio.Pipe(s, s) }))
	})
	for size := range 20 {
		rude := dialFromGo(t, server.Addr())
		testkit.Must(rude.Write(pattern(size * 1000)))
		require.NoError(t, rude.SetLinger(0))
		require.NoError(t, rude.Close())
	}
	polite := dialFromGo(t, server.Addr())
	testkit.Must(polite.Write([]byte("still there")))
	require.NoError(t, polite.CloseWrite())
	assert.Equal(t, "still there", string(testkit.Must(io.ReadAll(polite))))
	testkit.On(l, func(tk *uv.Task) int {
		drained, r := uv.WithResolvers[int](l)
		server.OnClose(func() { r.Resolve(server.Connections()) })
		server.Close()
		return testkit.Must(drained.Await(tk))
	})
}

func TestAPausedSocketLeavesItsPeerWaiting(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tk *uv.Task, a, b *uvnet.Socket) {
		received := 0
		b.Pause()
		b.OnDataBorrowed(func(p []byte) { received += len(p) })
		testkit.Must(a.Send(make([]byte, 64<<20)))
		a.End()
		testkit.Must(tk.Loop().Sleep(20 * time.Millisecond).Await(tk))
		assert.Zero(t, received)
		assert.Greater(t, a.Buffered(), 16<<20)
		b.Resume()
		require.NoError(t, closed(tk, b))
		assert.Equal(t, 64<<20, received)
	})
}

func TestUnreferencedSocketsLetTheLoopEnd(t *testing.T) {
	for name, connect := range transports(t) {
		t.Run(name, func(t *testing.T) {
			testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
				a, b := connect(tk)
				a.SetTimeout(time.Hour)
				a.Unref()
				b.Unref()
				testkit.Must(uvnet.Listen(l, "tcp", anyPort, func(*uvnet.Socket) {})).Unref()
				testkit.Must(uvnet.ListenUDP(l, "udp", anyPort)).Unref()
				a.OnClose(func(error) { t.Error("an event after the loop's end") })
			})
		})
	}
}

func TestAReadAndAWriteAllocateNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("counts allocations, which AddressSanitizer adds to")
	}
	testkit.RunTask(t, func(_ *uv.Loop, tk *uv.Task) {
		const rounds = 2000
		a, b := pair(tk, "tcp", anyPort)
		left := rounds
		b.OnDataBorrowed(func(p []byte) { _, _ = b.Send(p) })
		a.OnDataBorrowed(func(p []byte) {
			left--
			if left == 0 {
				a.End()
			} else {
				_, _ = a.Send(p)
			}
		})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		testkit.Must(a.Send([]byte("ping")))
		require.NoError(t, closed(tk, a))
		runtime.ReadMemStats(&after)
		assert.Less(t, after.Mallocs-before.Mallocs, uint64(rounds/10))
	})
}

func TestAddresses(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		a, b := pair(tk, "tcp4", "localhost:")
		local := a.LocalAddr()
		assert.Equal(t, "127.0.0.1", local.(*net.TCPAddr).IP.String())
		assert.NoError(t, a.SetNoDelay(false))
		if os.Getenv("GOUV_EMULATOR") != "wine" { // which lacks the option
			assert.NoError(t, a.SetKeepAlive(time.Minute))
		}
		a.Close()
		require.NoError(t, closed(tk, b))
		assert.Equal(t, local, b.RemoteAddr())

		path := testkit.PipeName(t)
		a, _ = pair(tk, "unix", path)
		defer a.Close()
		assert.Equal(t, &net.UnixAddr{Net: "unix", Name: path}, a.RemoteAddr())
		assert.ErrorContains(t, a.Reset(), "not a TCP socket")
		if !testkit.Windows { // where the name lasts as long as any connection
			assert.ErrorIs(t, testkit.ErrorOf(os.Stat(path)), os.ErrNotExist)
		}

		ignore := func(*uvnet.Socket) {}
		taken := testkit.Must(uvnet.Listen(l, "tcp", anyPort, ignore))
		defer taken.Close()
		for want, c := range map[string][2]string{
			"EADDRINUSE":      {"tcp", taken.Addr().String()},
			"unknown network": {"udp", anyPort},
			"missing port":    {"tcp", "8080"},
			"0 to 65535":      {"tcp", "127.0.0.1:65536"},
			"family":          {"tcp6", anyPort},
			"uvdns.Lookup":    {"tcp", "name.invalid:0"},
			"ENAMETOOLONG":    {"unix", string(pattern(300))},
		} {
			assert.ErrorContains(t, testkit.ErrorOf(uvnet.Listen(l, c[0], c[1], ignore)), want)
		}
		assert.ErrorIs(t, testkit.ErrorOf(uvnet.Listen(l, "tcp", anyPort, nil)), libuv.ErrNilCallback)
	})
}

func TestEveryInterfaceTakesBothFamilies(t *testing.T) {
	if !testkit.InNetworkNamespace(t) {
		return
	}
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		peers, r := uv.WithResolvers[string](l)
		server := testkit.Must(uvnet.Listen(l, "tcp", ":8000", func(s *uvnet.Socket) { r.Resolve(s.RemoteAddr().String()) }))
		defer server.Close()
		testkit.Must(uvnet.Dial(l, "tcp4", "127.0.0.1:8000").Await(tk)).End()
		assert.Contains(t, testkit.Must(peers.Await(tk)), "127.0.0.1:")

		udp, client := testkit.Must(uvnet.ListenUDP(l, "udp", ":8000")), testkit.Must(uvnet.DialUDP(l, "udp", "localhost:8000"))
		defer udp.Close()
		udp.OnMessage(func(p []byte, from netip.AddrPort) {
			assert.True(t, from.Addr().Is4())
			testkit.Must(udp.SendTo(p, from))
		})
		client.OnMessage(func([]byte, netip.AddrPort) { client.Close() })
		testkit.Must(client.Send(nil))
		assert.NoError(t, closed(tk, client))
	})
}

func TestAnotherGoroutineIsRefused(t *testing.T) {
	var kept *uvnet.Socket
	onEachTransport(t, func(t *testing.T, _ *uv.Task, a, _ *uvnet.Socket) {
		kept = a
		testkit.Elsewhere(func() {
			assert.ErrorIs(t, testkit.ErrorOf(a.Send(nil)), uv.ErrWrongGoroutine)
			for _, call := range []func(){a.End, a.Close, a.Pause, a.Resume, a.Unref, func() { a.Conn() }, func() { a.OnEnd(func() {}) }} {
				assert.ErrorContains(t, testkit.PanicOf(call), "Post")
			}
		})
	})
	assert.ErrorIs(t, testkit.ErrorOf(kept.Send(nil)), uv.ErrStopped)
	assert.NotPanics(t, kept.Close)
}

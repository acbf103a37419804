package uvnet_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"math"
	"net"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// dribble writes a byte at a time, so that every record is split.
type dribble struct{ net.Conn }

func (d dribble) Write(p []byte) (int, error) {
	for i := range p {
		if _, err := d.Conn.Write(p[i : i+1]); err != nil {
			return i, err
		}
	}
	return len(p), nil
}

func TestTheTLSServerServesOthersWhileOneClientStalls(t *testing.T) {
	id, l := testkit.NewIdentity(t), testkit.StartLoop(t)
	id.Client.ServerName = "localhost"
	const page = "HTTP/1.0 200 OK\r\n\r\nsecret"
	server := testkit.On(l, func(*uv.Task) *uvnet.Server {
		return testkit.Must(uvnet.ListenTLS(l, "tcp", anyPort, id.Server, func(s *uvnet.Socket) {
			s.OnData(func([]byte) {
				_, _ = s.Send([]byte(page))
				s.End()
			})
		}))
	})
	testkit.Must(dialFromGo(t, server.Addr()).Write([]byte{22, 3, 1, 2, 0, 1})) // the start of a hello

	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		id.Client.MaxVersion = version
		client := tls.Client(dribble{dialFromGo(t, server.Addr())}, id.Client)
		testkit.Must(client.Write([]byte("page, please")))
		assert.Equal(t, page, string(testkit.Must(io.ReadAll(client))))
	}
	assert.Equal(t, "secret", string(testkit.Must(testkit.Curl(t, "--cacert", id.CertFile, "https://"+server.Addr().String()).Output())))
}

func TestFailedHandshakes(t *testing.T) {
	id := testkit.NewIdentity(t)
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		listen := func(timeout time.Duration) (addr string, failure *uv.Promise[error]) {
			config := uvnet.ListenConfig{TLS: id.Server, HandshakeTimeout: timeout}
			server := testkit.Must(config.Listen(l, "tcp", anyPort, func(*uvnet.Socket) { t.Error("connected") }))
			failure, r := uv.WithResolvers[error](l)
			server.OnTLSError(r.Resolve)
			failure.Finally(server.Close)
			return server.Addr().String(), failure
		}
		wrongName := id.Client.Clone()
		wrongName.ServerName = "other.invalid"
		for _, config := range []*tls.Config{nil, wrongName} {
			addr, failure := listen(0)
			assert.ErrorAs(t, testkit.ErrorOf(uvnet.DialTLS(l, "tcp", addr, config).Await(tk)), new(*tls.CertificateVerificationError))
			assert.ErrorContains(t, testkit.Must(failure.Await(tk)), "TLS handshake with 127.0.0.1")
		}

		addr, failure := listen(10 * time.Millisecond)
		assert.NoError(t, closed(tk, testkit.Must(uvnet.Dial(l, "tcp", addr).Await(tk))))
		assert.ErrorIs(t, testkit.Must(failure.Await(tk)), os.ErrDeadlineExceeded)

		assert.ErrorContains(t, testkit.ErrorOf(uvnet.ListenTLS(l, "tcp", anyPort, nil, func(*uvnet.Socket) {})), "no certificate")
	})
}

func TestTheTLSClientGetsAllFromAServerThatSpeaksAndLeavesAtOnce(t *testing.T) {
	id := testkit.NewIdentity(t)
	testkit.NoLeaks(t)
	listener := testkit.Must(tls.Listen("tcp", anyPort, id.Server))
	defer listener.Close()
	for _, size := range []int{0, 5, 3 << 20} {
		go func() {
			conn := testkit.Must(listener.Accept()).(*tls.Conn)
			defer conn.Close()
			assert.NoError(t, conn.Handshake())
			testkit.Must(conn.Write(pattern(size)))
		}()
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
			socket := testkit.Must(uvnet.DialTLS(l, "tcp", listener.Addr().String(), id.Client).Await(tk))
			assert.Len(t, socket.TLS().VerifiedChains, 1)
			reader := socket.Reader()
			defer reader.Close()
			testkit.Must(l.Sleep(10 * time.Millisecond).Await(tk))
			assert.Len(t, testkit.Must(io.ReadAll(reader)), size)
		})
	}
}

func TestStartTLSAndAForgedRecord(t *testing.T) {
	id := testkit.NewIdentity(t)
	id.Client.ServerName = "localhost"
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		a, b := pair(tk, "tcp", anyPort)
		assert.Nil(t, a.TLS())
		upgraded, r := uv.WithResolvers[*uvnet.Socket](l)
		b.OnData(func([]byte) {
			testkit.Must(b.Send([]byte("ok")))
			r.Adopt(uvnet.TLSServer(b, id.Server))
		})
		testkit.Must(a.Send([]byte("STARTTLS")))
		testkit.Must(io.ReadFull(a.Reader(), make([]byte, 2)))
		client := testkit.Must(uvnet.TLSClient(a, id.Client).Await(tk))
		defer client.Close()
		server := testkit.Must(upgraded.Await(tk))
		echoed := uvio.Pipe(server, server)

		testkit.Must(client.Send([]byte("hidden")))
		assert.Equal(t, "hidden", string(testkit.Must(io.ReadAll(io.LimitReader(client.Reader(), 6)))))
		testkit.Must(a.Send(append([]byte{23, 3, 3, 0, 32}, pattern(32)...)))
		require.ErrorContains(t, testkit.ErrorOf(echoed.Await(tk)), "bad record MAC")
		assert.ErrorContains(t, testkit.ErrorOf(io.ReadAll(client.Reader())), "bad record MAC")
	})
}

// stepper tells of each write.
type stepper struct {
	net.Conn
	wrote chan<- struct{}
}

func (s stepper) Write(p []byte) (int, error) {
	defer func() { s.wrote <- struct{}{} }()
	return s.Conn.Write(p)
}

func TestAHandshakeIsNotChargedForABusyLoop(t *testing.T) {
	const timeout = 500 * time.Millisecond // the rest of the handshake has that long again
	if testing.Short() {
		t.Skip("blocks the loop for half a second")
	}
	id := testkit.NewIdentity(t)
	id.Client.ServerName = "localhost"
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		accepted, r := uv.WithResolvers[*uvnet.Socket](l)
		server := testkit.Must(uvnet.ListenConfig{TLS: id.Server, HandshakeTimeout: timeout}.Listen(l, "tcp", anyPort, r.Resolve))
		defer server.Close()
		server.OnTLSError(r.Reject)
		wrote := make(chan struct{}, 10)
		client := tls.Client(stepper{testkit.Must(net.Dial("tcp", server.Addr().String())), wrote}, id.Client)
		defer client.Close()
		for server.Connections() == 0 {
			nextCheck(tk)
		}
		shaken := uv.Go(l, func(ctx context.Context) (int, error) { return 0, client.HandshakeContext(ctx) })
		<-wrote
		time.Sleep(timeout + brief)
		testkit.Must(accepted.Await(tk)).Close()
		testkit.Must(shaken.Await(tk))
	})
}

func TestAContextEndsAHandshake(t *testing.T) {
	id := testkit.NewIdentity(t)
	id.Client.ServerName = "localhost"
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		a, b := pair(tk, "tcp", anyPort)
		ctx, cancel := context.WithCancel(t.Context())
		l.SetImmediate(cancel)
		assert.ErrorIs(t, testkit.ErrorOf(uvnet.TLSClientContext(ctx, a, id.Client).Await(tk)), context.Canceled)
		assert.ErrorIs(t, testkit.ErrorOf(uvnet.TLSServerContext(ctx, b, id.Server).Await(tk)), context.Canceled)
		assert.True(t, a.Closed() && b.Closed())
	})
}

func TestWhatThePeerSentIsReadAfterAWriteHasFailed(t *testing.T) {
	testkit.SkipOnWindows(t, "it cannot ask the system whether data waits")
	id := testkit.NewIdentity(t)
	id.Client.ServerName = "localhost"
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		a, b := pair(tk, "unix", testkit.PipeName(t))
		both := testkit.Must(uv.All(l, uvnet.TLSClient(a, id.Client), uvnet.TLSServer(b, id.Server)).Await(tk))
		client, server := both[0], both[1]
		reader := client.Reader()
		const size = 2*uvio.HighWaterMark + 4096 // the last of it stays encrypted until there is room
		testkit.Must(server.Send(pattern(size)))
		for server.Buffered() > 0 || look.Readable(a.Handle()) {
			nextCheck(tk)
		}
		b.Close()
		_, _ = client.Send([]byte("more"))
		got, _ := io.ReadAll(reader)
		assert.Equal(t, size, len(got))
	})
}

func TestTasksAndCallbacksShareATLSSocketWithASlowPeer(t *testing.T) {
	const writers, pieces, size = 3, 20, 100_000 // more than one batch of records
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		a, b := transports(t)["tls"](tk)
		conn := a.Conn()
		write := func(mark byte) {
			for range pieces {
				testkit.Must(conn.Write(bytes.Repeat([]byte{mark}, size)))
			}
		}
		// The system may take all of the tasks' writes before the tick has run.
		ticked := uv.NewPromise(l, func(r uv.Resolver[struct{}]) {
			l.NextTick(func() {
				write(0)
				r.Resolve(struct{}{})
			})
		})
		uv.All(l, ticked, testkit.Task(l, func(*uv.Task) { write(1) }), testkit.Task(l, func(*uv.Task) { write(2) })).
			Finally(func() { _ = conn.Close() })
		testkit.Must(l.Sleep(brief).Await(tk))
		defer b.Close()
		got := testkit.Must(io.ReadAll(b.Reader()))
		require.Equal(t, writers*pieces*size, len(got))
		for piece := range slices.Chunk(got, size) {
			require.Equal(t, size, bytes.Count(piece, piece[:1]), "two writes are mixed")
		}
	})
}

func TestTheLongestTimeoutsAreTakenAtTheirWord(t *testing.T) {
	id := testkit.NewIdentity(t)
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		id.Server.VerifyConnection = func(tls.ConnectionState) error { return testkit.ErrorOf(l.Sleep(brief).Await(l.CurrentTask())) }
		accepted, r := uv.WithResolvers[*uvnet.Socket](l)
		server := testkit.Must(uvnet.ListenConfig{TLS: id.Server, HandshakeTimeout: math.MaxInt64}.Listen(l, "tcp", anyPort, r.Resolve))
		defer server.Close()
		server.OnTLSError(r.Reject)
		id.Client.MaxVersion = tls.VersionTLS12 // so that the client waits for the server's verdict
		dial := uvnet.Dialer{TLS: id.Client, Timeout: math.MaxInt64}.Dial(t.Context(), l, "tcp", server.Addr().String())
		for _, socket := range testkit.Must(uv.All(l, dial, accepted).Await(tk)) {
			socket.Close()
		}
	})
}

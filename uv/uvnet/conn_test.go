package uvnet_test

import (
	"bytes"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/nettest"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// transports connect two sockets in each way that there is.
func transports(t *testing.T) map[string]func(*uv.Task) (a, b *uvnet.Socket) {
	id, path := testkit.NewIdentity(t), testkit.PipeName(t)
	id.Client.ServerName = "localhost"
	return map[string]func(*uv.Task) (a, b *uvnet.Socket){
		"tcp":  func(tk *uv.Task) (a, b *uvnet.Socket) { return pair(tk, "tcp", anyPort) },
		"unix": func(tk *uv.Task) (a, b *uvnet.Socket) { return pair(tk, "unix", path) },
		"tls": func(tk *uv.Task) (a, b *uvnet.Socket) {
			a, b = pair(tk, "tcp", anyPort)
			both := testkit.Must(uv.All(tk.Loop(), uvnet.TLSClient(a, id.Client), uvnet.TLSServer(b, id.Server)).Await(tk))
			return both[0], both[1]
		},
	}
}

// onEachTransport runs body in a task, with a new connection of each kind.
func onEachTransport(t *testing.T, body func(t *testing.T, tk *uv.Task, a, b *uvnet.Socket)) {
	for name, connect := range transports(t) {
		t.Run(name, func(t *testing.T) {
			if name == "unix" {
				testkit.SkipOnWindows(t, "a pipe cannot be half closed, and takes no write at once")
			}
			testkit.RunTask(t, func(_ *uv.Loop, tk *uv.Task) {
				a, b := connect(tk)
				defer a.Close()
				defer b.Close()
				body(t, tk, a, b)
			})
		})
	}
}

func TestConn(t *testing.T) {
	for name, connect := range transports(t) {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && name != "tcp" {
				t.Skip("slow; TCP runs the same code")
			}
			l := testkit.StartLoop(t)
			nettest.TestConn(t, func() (c1, c2 net.Conn, stop func(), err error) {
				stop = testkit.On(l, func(tk *uv.Task) func() {
					a, b := connect(tk)
					c1, c2 = a.Conn(), b.Conn()
					return func() { _, _ = c1.Close(), c2.Close() }
				})
				return c1, c2, stop, nil
			})
		})
	}
}

func pattern(size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(i % 251)
	}
	return data
}

func closeWrite(conn net.Conn) error { return conn.(interface{ CloseWrite() error }).CloseWrite() }

func TestTasksEchoThroughCopy(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tk *uv.Task, a, b *uvnet.Socket) {
		data, client, server := pattern(8<<20), a.Conn(), b.Conn()
		testkit.Task(tk.Loop(), func(*uv.Task) {
			testkit.Must(io.Copy(server, server))
			assert.NoError(t, server.Close())
		})
		testkit.Task(tk.Loop(), func(*uv.Task) {
			assert.Equal(t, len(data), testkit.Must(client.Write(data)))
			assert.NoError(t, closeWrite(client))
		})
		assert.True(t, bytes.Equal(data, testkit.Must(io.ReadAll(client))))
		assert.NoError(t, client.Close())
		assert.ErrorIs(t, client.Close(), net.ErrClosed)
	})
}

func TestWritesOfSeveralTasksDoNotMix(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tk *uv.Task, a, b *uvnet.Socket) {
		const writers, size = 4, 3 << 20
		var writes []*uv.Promise[struct{}]
		for i := range writers {
			writes = append(writes, testkit.Task(tk.Loop(), func(*uv.Task) { testkit.Must(a.Conn().Write(bytes.Repeat([]byte{byte(i)}, size))) }))
		}
		got := make([]byte, size)
		for range writers {
			testkit.Must(io.ReadFull(b.Conn(), got))
			assert.Equal(t, size, bytes.Count(got, got[:1]))
		}
		testkit.Must(uv.All(tk.Loop(), writes...).Await(tk)) // the last may end after its data has arrived
	})
}

func TestADeadlineLeavesTheConnectionWhole(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tk *uv.Task, a, b *uvnet.Socket) {
		data, conn := pattern(32<<20), a.Conn()
		require.NoError(t, conn.SetDeadline(time.Now().Add(20*time.Millisecond)))
		n, err := conn.Write(data)
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
		assert.ErrorIs(t, testkit.ErrorOf(conn.Read(make([]byte, 1))), os.ErrDeadlineExceeded)

		require.NoError(t, conn.SetDeadline(time.Now().Add(100*365*24*time.Hour)))
		testkit.Task(tk.Loop(), func(*uv.Task) {
			testkit.Must(conn.Write(data[n:]))
			assert.NoError(t, conn.Close())
		})
		assert.True(t, bytes.Equal(data, testkit.Must(io.ReadAll(b.Conn()))))
	})
}

func TestInAPlainCallbackACallThatWouldWaitFails(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tk *uv.Task, a, _ *uvnet.Socket) {
		conn := a.Conn()
		tk.Loop().NextTick(func() {
			assert.ErrorIs(t, testkit.ErrorOf(conn.Read(make([]byte, 1))), uvio.ErrWouldWait)
			assert.NoError(t, testkit.ErrorOf(conn.Write([]byte("fits"))))
			assert.NoError(t, testkit.ErrorOf(conn.Write(make([]byte, 64<<20))), "it is queued")
		})
		testkit.Must(tk.Loop().Sleep(0).Await(tk))
	})
}

func TestReadGivesWhatCameBeforeAReset(t *testing.T) {
	testkit.SkipOnWindows(t, "a reset discards what has not been read")
	testkit.RunTask(t, func(_ *uv.Loop, tk *uv.Task) {
		a, b := pair(tk, "tcp", anyPort)
		conn := b.Conn()
		testkit.Must(a.Send([]byte("last words")))
		require.NoError(t, a.Reset())
		assert.ErrorIs(t, closed(tk, b), libuv.ECONNRESET)

		got, err := io.ReadAll(conn)
		assert.Equal(t, "last words", string(got))
		assert.ErrorIs(t, err, libuv.ECONNRESET)
		assert.ErrorAs(t, err, new(*net.OpError))
		assert.ErrorIs(t, testkit.ErrorOf(conn.Write(got)), libuv.ECONNRESET)
	})
}

func TestAWriterWhosePeerKeepsUpLetsTheLoopTurn(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		a, b := pair(tk, "tcp", anyPort)
		defer b.Close()
		turned, conn := false, a.Conn()
		defer conn.Close()
		l.SetImmediate(func() { turned = true })
		for range 100_000 { // far less than the system's buffers take
			testkit.Must(conn.Write([]byte{0}))
		}
		assert.True(t, turned)
	})
}

func TestStoppingTheLoopWakesABlockedGoroutine(t *testing.T) {
	l := testkit.StartLoop(t)
	conn := testkit.On(l, func(tk *uv.Task) net.Conn {
		a, _ := pair(tk, "tcp", anyPort)
		l.SetTimeout(10*time.Millisecond, l.Stop)
		return a.Conn()
	})
	assert.ErrorIs(t, testkit.ErrorOf(conn.Read(make([]byte, 1))), uv.ErrStopped)
	require.NoError(t, l.Wait())
	assert.ErrorIs(t, testkit.ErrorOf(conn.Write([]byte{0})), uv.ErrStopped)
	assert.NoError(t, conn.Close())
}

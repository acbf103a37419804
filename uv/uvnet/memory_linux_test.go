package uvnet_test

import (
	"io"
	"net"
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

func measured(t *testing.T) (inside bool) {
	if testing.Short() {
		t.Skip("measures memory, which the sanitizers multiply")
	}
	return testkit.Isolated(t)
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { return len(p), nil }

func TestAFastSourceAndASlowReaderHoldLittle(t *testing.T) {
	if !measured(t) {
		return
	}
	const total = 256 << 20
	for _, name := range []string{"tcp", "tls"} {
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
			source, from := pair(tk, "tcp", anyPort)
			to, sink := transports(t)[name](tk)
			uvio.Pipe(to, from)
			testkit.Task(l, func(*uv.Task) {
				testkit.Must(io.CopyN(source.Writer(), zeros{}, total))
				source.Close()
			})
			defer sink.Close()
			for range 64 {
				testkit.Must(l.Sleep(5 * time.Millisecond).Await(tk))
				testkit.Must(io.CopyN(io.Discard, sink.Reader(), total/64))
			}
		})
	}
	t.Log("peak resident bytes:", testkit.Memory("VmHWM"))
	assert.Less(t, testkit.Memory("VmHWM"), 64<<20)
}

const serverVariable = "GOUV_IDLE_SERVER"

func TestIdleConnectionsCostUnderAKibibyteEach(t *testing.T) {
	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	count := int(min(limit.Cur-100, 40_000))
	switch {
	case testing.Short() || count < 19_000:
		t.Skip("needs no sanitizer, and 19,000 descriptors to spread the fixed costs over")
	case os.Getenv(serverVariable) != "":
		holdIdleConnections(t, os.Getenv(serverVariable), count)
		return
	case !measured(t):
		return
	}
	l := testkit.StartLoop(t)
	all := make(chan struct{})
	server := testkit.On(l, func(*uv.Task) (server *uvnet.Server) {
		return testkit.Must(uvnet.Listen(l, "tcp", anyPort, func(s *uvnet.Socket) {
			s.OnData(func(p []byte) { _, _ = s.Send(p) })
			s.OnClose(func(error) {})
			count--
			if count == 0 {
				close(all)
			}
		}))
	})
	clients := testkit.Child(t, serverVariable+"="+server.Addr().String())
	release := testkit.Must(clients.StdinPipe())
	runtime.GC() // or its first run would count, which takes more memory on more cores
	connections, before, goroutines := count, testkit.Memory("RssAnon"), runtime.NumGoroutine()
	require.NoError(t, clients.Start())
	<-all
	each := (testkit.Memory("RssAnon") - before) / connections
	t.Log(connections, "connections, resident bytes each:", each)
	assert.LessOrEqual(t, each, 1<<10)
	assert.LessOrEqual(t, runtime.NumGoroutine(), goroutines+testkit.PassingGoroutines)
	require.NoError(t, release.Close())
	assert.NoError(t, clients.Wait())
}

// holdIdleConnections opens them, waits for its input to end, and then tries each.
func holdIdleConnections(t *testing.T, addr string, count int) {
	conns := make([]net.Conn, count)
	for i := range conns {
		dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, byte(2+i%32))}, KeepAlive: -1}
		conns[i] = testkit.Must(dialer.DialContext(t.Context(), "tcp", addr))
	}
	testkit.Must(io.ReadAll(os.Stdin))
	for _, conn := range conns {
		testkit.Must(conn.Write([]byte{1}))
		testkit.Must(io.ReadFull(conn, []byte{0}))
		require.NoError(t, conn.(*net.TCPConn).SetLinger(0)) // or they would fill the system's ports for a minute
	}
}

package uvnet_test

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

func echoes(s *uvnet.Socket) bool {
	testkit.Must(s.Send([]byte("ping")))
	got, _ := io.ReadAll(io.LimitReader(s.Reader(), 4))
	return string(got) == "ping"
}

func limitDescriptors(t *testing.T, most uint64) (restore func()) {
	var limit unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_NOFILE, &limit))
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: most, Max: limit.Max}))
	return func() { require.NoError(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &limit)) }
}

func TestAServerOutOfDescriptorsKeepsItsClientsAndRecovers(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	logged := captureLog(t)
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		server := testkit.Must(uvnet.Listen(l, "tcp", anyPort, func(s *uvnet.Socket) { uvio.Pipe(s, s) }))
		defer server.Close()
		dial := func() *uvnet.Socket { return testkit.Must(uvnet.Dial(l, "tcp", server.Addr().String()).Await(tk)) }
		early := dial()
		defer early.Close()
		require.True(t, echoes(early))

		crowd := make([]int, 20)
		for i := range crowd {
			crowd[i] = testkit.Must(unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0))
			defer unix.Close(crowd[i])
		}
		// With a limit this low, even libuv's spare descriptor is of no use.
		restore := limitDescriptors(t, 3)
		for _, fd := range crowd {
			require.NoError(t, unix.Connect(fd, &unix.SockaddrInet4{Port: server.Addr().(*net.TCPAddr).Port, Addr: [4]byte{127, 0, 0, 1}}))
			require.NoError(t, look.AwaitPoll(tk))
			require.True(t, echoes(early))
		}
		restore()

		late := dial()
		defer late.Close()
		assert.True(t, echoes(late))
	})
	assert.LessOrEqual(t, strings.Count(logged.String(), "\n"), 1, logged)
}

func TestAServerWarnsBeforeLibuvDropsConnections(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	logged := captureLog(t)
	testkit.RunTask(t, func(_ *uv.Loop, tk *uv.Task) {
		connect := func() (fd uintptr) {
			a, b := pair(tk, "tcp", anyPort)
			defer a.Close()
			defer b.Close()
			return testkit.Must(b.Handle().Fileno())
		}
		highest := connect()
		assert.Empty(t, logged.String())
		defer limitDescriptors(t, uint64(highest)+5)()
		connect()
		connect()
	})
	assert.Equal(t, 1, strings.Count(logged.String(), "running out of descriptors"), logged)
}

func TestAbstractNamesAreThoseOfPackageNet(t *testing.T) {
	name := fmt.Sprint("@go-libuv-test-", os.Getpid())
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		theirs := testkit.Must(net.Listen("unix", name))
		socket := testkit.Must(uvnet.Dial(l, "unix", name).Await(tk))
		assert.Equal(t, name, socket.RemoteAddr().String())
		socket.Close()
		require.NoError(t, theirs.Close())

		ours := testkit.Must(uvnet.Listen(l, "unix", name, (*uvnet.Socket).Close))
		defer ours.Close()
		assert.Equal(t, name, ours.Addr().String())
		require.NoError(t, testkit.Must(net.Dial("unix", name)).Close())
		assert.NoFileExists(t, name)
	})
}

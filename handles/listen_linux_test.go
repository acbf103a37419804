package handles_test

import (
	"net"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

// denyDescriptors makes even a descriptor that libuv frees useless, as if another thread
// had taken its place.
func denyDescriptors(t *testing.T) (allow func()) {
	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 3, Max: limit.Max}))
	return func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }
}

// settles reports whether the loop comes to a turn in which it can sleep.
func settles(loop *libuv.Loop) bool {
	for range 10_000 {
		must(loop.Run(libuv.RunNoWait))
		if !hasEvents(loop) {
			return true
		}
	}
	return false
}

func TestAServerThatCannotAcceptSleepsAndRecovers(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	loop := testkit.NewLoop(t)
	server, accepted, failures := must(handles.NewTCP(loop)), 0, 0
	require.NoError(t, server.Bind(anyLoopbackPort, 0))
	require.NoError(t, server.Listen(8, func(err error) {
		if err != nil {
			assert.ErrorIs(t, err, libuv.EMFILE)
			failures++
			return
		}
		assert.NoError(t, server.Accept(must(handles.NewTCP(loop))))
		accepted++
	}))
	for round := 1; round <= 3; round++ {
		client := must(net.Dial("tcp", must(server.LocalAddr()).String()))
		defer client.Close()
		allow := denyDescriptors(t)
		assert.True(t, settles(loop))
		assert.LessOrEqual(t, failures, round)
		assert.True(t, server.IsActive() && loop.Alive())
		require.NoError(t, server.Unref())
		assert.False(t, loop.Alive())
		require.NoError(t, server.Ref())
		allow()
		if round < 3 { // the last time, it is closed during the pause
			testkit.Until(t, loop, func() bool { return accepted == round })
		}
	}
}

func TestAServerWhoseSocketIsShutDownSleeps(t *testing.T) {
	if strings.HasSuffix(libuv.VersionString(), "-dev") {
		t.Skip("libuv's development branch asserts when a server's socket hangs up")
	}
	loop := testkit.NewLoop(t)
	server := must(handles.NewTCP(loop))
	require.NoError(t, server.Bind(anyLoopbackPort, 0))
	require.NoError(t, server.Listen(8, nil))
	require.NoError(t, testkit.OnFD(server, func(fd int) error { return syscall.Shutdown(fd, syscall.SHUT_RD) }))
	assert.True(t, settles(loop))
}

func TestAServerGoesOnAfterAFailedAccept(t *testing.T) {
	loop, name := testkit.NewLoop(t), testkit.PipeName(t)
	listener := must(net.ListenUnix("unix", &net.UnixAddr{Name: name}))
	defer listener.Close()
	server, waiting := must(handles.NewTCP(loop)), 0
	require.NoError(t, server.Open(listener))
	require.NoError(t, server.Listen(8, func(error) { waiting++ }))
	for i, want := range []error{libuv.ENOTSUP, nil} {
		require.NoError(t, must(net.Dial("unix", name)).Close())
		testkit.Until(t, loop, func() bool { return waiting == i+1 })
		client := must(handles.NewTCP(loop))
		require.NoError(t, client.SetNoDelay(want != nil)) // which a Unix socket refuses
		assert.ErrorIs(t, server.Accept(client), want)
		if want != nil {
			assert.ErrorIs(t, client.ReadStart(func([]byte, error) {}), libuv.ENOTCONN)
			assert.ErrorIs(t, testkit.ErrorOf(client.Shutdown(nil)), libuv.ENOTCONN)
		}
	}
}

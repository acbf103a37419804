package handles_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
)

func isBlocking(file *os.File) bool {
	return testkit.OnFD(file, func(fd int) bool { return must(unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0))&unix.O_NONBLOCK == 0 })
}

// blockingPair is what a program's stdout often is.
func blockingPair(t *testing.T, fds [2]int) (r, w *os.File) {
	r, w = os.NewFile(uintptr(fds[0]), "r"), os.NewFile(uintptr(fds[1]), "w")
	t.Cleanup(func() {
		assert.NoError(t, r.Close())
		assert.NoError(t, w.Close())
	})
	return r, w
}

func TestAnAdoptedPipeStaysBlockingForItsOwner(t *testing.T) {
	loop := testkit.NewLoop(t)
	var fds [2]int
	require.NoError(t, unix.Pipe2(fds[:], unix.O_CLOEXEC))
	r, w := blockingPair(t, fds)
	pipe := must(handles.NewPipe(loop, false))
	require.NoError(t, pipe.Open(w))
	assert.True(t, isBlocking(w))
	must(pipe.TryWrite([]byte("x")))
	assert.Equal(t, 1, must(r.Read(make([]byte, 8))))
}

func TestAnAdoptedSocketBlocksAgainAfterItsLastHandle(t *testing.T) {
	loop := testkit.NewLoop(t)
	_, w := blockingPair(t, must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)))
	pipe, poll := must(handles.NewPipe(loop, false)), must(handles.NewPoll(loop, w))
	require.NoError(t, pipe.Open(w))
	require.NoError(t, poll.Close(nil))
	assert.False(t, isBlocking(w))
	require.NoError(t, pipe.Close(nil))
	assert.True(t, isBlocking(w))
}

func TestANamedPipeEndsThoughItsWriterLeftFirst(t *testing.T) {
	loop, path := testkit.NewLoop(t), filepath.Join(t.TempDir(), "fifo")
	require.NoError(t, unix.Mkfifo(path, 0o600))
	file := must(os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0))
	require.NoError(t, os.WriteFile(path, []byte("all"), 0))
	got := read(t, adopt(t, loop, file, false))
	assert.Equal(t, io.EOF, got.end.Await(t, loop))
	assert.Equal(t, "all", string(got.data))
}

func TestStandardDescriptorsAreNeverClosed(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	loop := testkit.NewLoop(t)
	socket := must(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0))
	require.NoError(t, unix.Dup2(socket, 0))
	require.NoError(t, unix.Close(socket))
	udp, pipe := must(handles.NewUDP(loop)), must(handles.NewPipe(loop, false))
	require.NoError(t, udp.Open(os.Stdin))
	require.NoError(t, pipe.Open(os.Stdout))
	require.NoError(t, udp.Close(nil))
	require.NoError(t, pipe.Close(nil))
	require.NoError(t, must(reqs.NewFile(os.Stderr, "stderr")).Close().Run())
	for _, file := range []*os.File{os.Stdin, os.Stdout, os.Stderr} {
		assert.NoError(t, testkit.ErrorOf(file.Stat()))
	}
}

func TestRunningOutOfDescriptorsIsAnErrorAndPasses(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	loop := testkit.NewLoop(t)
	var accepted []*handles.TCP
	address := must(tcpServer(t, loop, &accepted).LocalAddr())
	must(reqs.Stat(".").Start(loop, func(os.FileInfo, error) {})) // starts the pool
	turnedAway := must(handles.NewTCPFamily(loop, libuv.IPv4))

	for spare := range 3 { // so that a new loop fails at each of its steps
		release := testkit.ExhaustDescriptors(t, spare)
		assert.ErrorIs(t, testkit.ErrorOf(libuv.NewLoop()), libuv.EMFILE)
		release()
	}
	release := testkit.ExhaustDescriptors(t, 0)
	_, _, pairErr := handles.PipePair()
	var pipeConnected testkit.Outcome
	must(must(handles.NewPipe(loop, false)).Connect("socket", pipeConnected.Done))
	for i, err := range []error{
		pairErr, pipeConnected.Await(t, loop),
		testkit.ErrorOf(handles.NewTCPFamily(loop, libuv.IPv4)),
		testkit.ErrorOf(must(handles.NewTCP(loop)).Connect(address, func(error) {})),
		must(handles.NewUDP(loop)).Bind(anyLoopbackPort, 0),
		must(handles.NewPipe(loop, false)).Open(os.Stdout),
		must(handles.NewFSEvent(loop)).Start(".", false, func(string, handles.Changes, error) {}),
		testkit.ErrorOf(handles.Spawn(loop, handles.ProcessOptions{File: "true"}, func(handles.Exit) {})),
		testkit.ErrorOf(handles.Spawn(loop, handles.ProcessOptions{
			File: "true", Stdio: []handles.Stdio{handles.CreatePipe(must(handles.NewPipe(loop, false)), handles.ChildReads)},
		}, func(handles.Exit) {})),
		testkit.ErrorOf(reqs.Open(".", os.O_RDONLY, 0).Run()),
	} {
		assert.ErrorIs(t, err, libuv.EMFILE, "call %d", i)
	}
	must(turnedAway.Connect(address, func(error) {}))
	assert.Error(t, read(t, turnedAway).end.Await(t, loop))
	assert.Empty(t, accepted)

	release()
	must(must(dial(t, loop, address)).Write([]byte("recovered"), nil))
	testkit.Until(t, loop, func() bool { return len(accepted) == 1 })
	read(t, accepted[0]).expect(t, loop, "recovered")
	assert.Equal(t, "ok", strings.TrimSpace(output(t, loop, shell("echo ok"))))
}

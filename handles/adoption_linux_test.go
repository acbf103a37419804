package handles_test

import (
	"bytes"
	"errors"
	"io"
	"net/netip"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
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
	first, second := must(handles.NewPipe(loop, false)), must(handles.NewTCP(loop))
	require.NoError(t, first.Open(w))
	require.NoError(t, second.Open(w))
	require.NoError(t, first.Close(nil))
	assert.False(t, isBlocking(w))
	require.NoError(t, second.Close(nil))
	assert.True(t, isBlocking(w))
}

func TestAPollLeavesItsFileNonblocking(t *testing.T) {
	loop := testkit.NewLoop(t)
	var fds [2]int
	require.NoError(t, unix.Pipe2(fds[:], unix.O_CLOEXEC))
	pipeEnd, _ := blockingPair(t, fds)
	socket, _ := blockingPair(t, must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)))
	for _, file := range []*os.File{pipeEnd, socket} {
		stream := must(handles.NewPipe(loop, false))
		require.NoError(t, stream.Open(file))
		poll := must(handles.NewPoll(loop, file))
		require.NoError(t, stream.Close(nil))
		assert.False(t, isBlocking(file))
		require.NoError(t, poll.Close(nil))
		assert.False(t, isBlocking(file))
	}
}

func TestFilesThatShareAnInodeAreReleasedOneByOne(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	require.NoError(t, unix.Mkfifo(fifo, 0o600))
	for name, open := range map[string]func() (int, error){
		"eventfd": func() (int, error) { return unix.Eventfd(0, unix.EFD_CLOEXEC) },
		"timerfd": func() (int, error) { return unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC) },
		"master":  func() (int, error) { return unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0) },
		"fifo":    func() (int, error) { return unix.Open(fifo, unix.O_RDWR|unix.O_CLOEXEC, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			loop := testkit.NewLoop(t)
			adoptOne := func() (*handles.Pipe, *handles.Poll) {
				fd, pipe := must(open()), must(handles.NewPipe(loop, false))
				defer unix.Close(fd)
				require.NoError(t, pipe.Open(handles.FD(fd)))
				other := must(open())
				defer unix.Close(other)
				return pipe, must(handles.NewPoll(loop, handles.FD(other)))
			}
			adoptOne() // and keep it
			before := must(os.ReadDir("/proc/self/fd"))
			for range 5 {
				pipe, poll := adoptOne()
				require.NoError(t, errors.Join(pipe.Close(nil), poll.Close(nil)))
			}
			assert.Len(t, must(os.ReadDir("/proc/self/fd")), len(before))
		})
	}
}

func TestOpenTakesAnyDescriptor(t *testing.T) {
	loop := testkit.NewLoop(t)
	for _, kind := range []int{unix.SOCK_STREAM, unix.SOCK_SEQPACKET, unix.SOCK_DGRAM} {
		a, b, err := handles.SocketPairWith(kind, 0, handles.Nonblocking)
		require.NoError(t, err)
		assert.Equal(t, [2]bool{true, false}, [2]bool{isBlocking(a), isBlocking(b)})
		tcp, udp := must(handles.NewTCP(loop)), must(handles.NewUDP(loop))
		require.NoError(t, errors.Join(tcp.Open(a), udp.Open(a), a.Close()))
		got := read(t, adopt(t, loop, b, false))
		must(tcp.Write([]byte("tcp"), nil))
		require.NoError(t, udp.TrySend([]byte("udp"), netip.AddrPort{}))
		got.expect(t, loop, "tcpudp")
	}

	master, slave := testkit.Pty(t)
	screen := must(handles.NewPipe(loop, false))
	require.NoError(t, screen.Open(master))
	must(slave.WriteString("shown"))
	read(t, screen).expect(t, loop, "shown")

	r, w, err := handles.PipePairWith(handles.Nonblocking, 0)
	require.NoError(t, err)
	assert.Equal(t, [2]bool{false, true}, [2]bool{isBlocking(r), isBlocking(w)})
	tty, large := must(handles.NewTTY(loop, w)), strings.Repeat("x", 1<<20)
	assert.ErrorIs(t, must(handles.NewUDP(loop)).Open(w), libuv.ENOTSOCK)
	require.NoError(t, w.Close())
	must(tty.Write([]byte(large), nil))
	must(tty.Write([]byte("queued"), nil))
	read(t, adopt(t, loop, r, false)).expect(t, loop, large+"queued")
}

// After each of these writes libuv would wait for the file, and abort.
func TestWritesToAFileMayBeLongOrShortOrFail(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	loop, path := testkit.NewLoop(t), filepath.Join(t.TempDir(), "file")
	pipe := adopt(t, loop, must(os.Create(path)), false)
	assert.ErrorIs(t, pipe.ReadStart(func([]byte, error) {}), libuv.EPERM)

	signal.Ignore(unix.SIGXFSZ)
	const limit = 1 << 20
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: limit, Max: limit}))
	data := testkit.Noise(limit + 1)
	var many, short, failed testkit.Outcome
	must(pipe.Writev(slices.Collect(slices.Chunk(data[:9000], 3)), many.Done))
	must(pipe.Write(data[9000:], short.Done))
	must(pipe.Write(data, failed.Done))
	assert.NoError(t, many.Await(t, loop))
	assert.ErrorIs(t, short.Await(t, loop), libuv.EFBIG)
	assert.ErrorIs(t, failed.Await(t, loop), libuv.EFBIG)
	assert.True(t, bytes.Equal(data[:limit], must(os.ReadFile(path))))
}

func TestAFileCanBePassedOverAPipe(t *testing.T) {
	loop, path := testkit.NewLoop(t), filepath.Join(t.TempDir(), "file")
	sender, receiver := socketPair(t, loop, true)
	must(sender.TryWriteHandle([]byte("f"), adopt(t, loop, must(os.Create(path)), false)))
	read(t, receiver).expect(t, loop, "f")
	assert.Equal(t, libuv.FileHandle, receiver.PendingType())
	got := must(handles.NewPipe(loop, false))
	require.NoError(t, receiver.Accept(got))
	assert.ErrorIs(t, got.ReadStart(func([]byte, error) {}), libuv.EPERM)
	must(got.Write([]byte("through"), nil))
	assert.Equal(t, "through", string(must(os.ReadFile(path))))
}

func TestAClosedHandleLeavesThePollerThoughItsFileStaysOpen(t *testing.T) {
	if !testkit.Isolated(t, "UV_USE_IO_URING=1") {
		return
	}
	loop := testkit.NewLoop(t)
	r, w := blockingPair(t, must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)))
	must(w.WriteString("never read"))
	poll := must(handles.NewPoll(loop, r))
	require.NoError(t, poll.Start(handles.Readable, func(handles.Events, error) { assert.NoError(t, poll.Close(nil)) }))
	testkit.Run(t, loop)
	assert.False(t, hasEvents(loop))

	for name, end := range map[string]func(*handles.TCP, func()) error{"Close": (*handles.TCP).Close, "CloseReset": (*handles.TCP).CloseReset} {
		tcp, peer := tcpPair(t, loop)
		require.NoError(t, must(handles.NewTCP(loop)).Open(tcp)) // keeps the socket open
		must(peer.TryWrite([]byte("only the first byte is read")))
		require.NoError(t, tcp.ReadStartInto(func(int) []byte { return make([]byte, 1) }, func([]byte, error) {
			assert.NoError(t, end(tcp, nil))
		}))
		testkit.Run(t, loop)
		require.False(t, hasEvents(loop), name)
	}
}

func TestARefusedResetLeavesTheHandleOnThePoller(t *testing.T) {
	if !testkit.Isolated(t, "UV_USE_IO_URING=1") {
		return
	}
	loop := testkit.NewLoop(t)
	shuttingDown, peer := tcpPair(t, loop)
	r, w, err := handles.PipePair()
	require.NoError(t, err)
	noSocket, writer := must(handles.NewTCP(loop)), adopt(t, loop, w, false)
	require.NoError(t, noSocket.Open(r))
	require.NoError(t, r.Close())
	fromPeer, fromWriter := read(t, shuttingDown), read(t, noSocket)
	must(loop.Run(libuv.RunNoWait))

	must(shuttingDown.Shutdown(nil))
	assert.ErrorIs(t, shuttingDown.CloseReset(nil), libuv.EINVAL)
	assert.ErrorIs(t, noSocket.CloseReset(nil), libuv.ENOTSOCK)
	must(peer.TryWrite([]byte("heard")))
	must(writer.TryWrite([]byte("heard")))
	fromPeer.expect(t, loop, "heard")
	fromWriter.expect(t, loop, "heard")
}

// hasEvents reports whether the loop's next poll would return at once.
func hasEvents(loop *libuv.Loop) bool {
	ready, err := unix.Poll([]unix.PollFd{{Fd: int32(must(loop.BackendFD())), Events: unix.POLLIN}}, 0)
	return ready > 0 || err != nil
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

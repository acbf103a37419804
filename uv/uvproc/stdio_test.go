//go:build unix

package uvproc_test

import (
	"bytes"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvproc"
)

func closedLater(t *testing.T, file *os.File) *os.File {
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func fileWith(t *testing.T, content []byte) *os.File {
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(name, content, 0o600))
	return closedLater(t, testkit.Must(os.OpenFile(name, os.O_RDWR, 0)))
}

func pipe(t *testing.T) (read, write *os.File) {
	read, write, err := os.Pipe()
	require.NoError(t, err)
	return closedLater(t, read), closedLater(t, write)
}

type halfCloser interface {
	net.Conn
	CloseWrite() error
	File() (*os.File, error)
}

func connection(t *testing.T, network string) (ours halfCloser, theirs *os.File) {
	addr := map[string]string{"tcp": "127.0.0.1:0", "unix": filepath.Join(t.TempDir(), "s")}[network]
	listener := testkit.Must(net.Listen(network, addr))
	defer listener.Close()
	ours = testkit.Must(net.Dial(network, listener.Addr().String())).(halfCloser)
	t.Cleanup(func() { _ = ours.Close() })
	accepted := testkit.Must(listener.Accept()).(halfCloser)
	defer accepted.Close()
	theirs = closedLater(t, testkit.Must(accepted.File()))
	require.NoError(t, syscall.SetNonblock(int(theirs.Fd()), false))
	return ours, theirs
}

func TestEveryKindOfInputArrivesWhole(t *testing.T) {
	data := testkit.Noise(1<<20 + 7)
	// Each writer has hung up by the time that the last of its data is read.
	fromSocket := func(network string) func(*testing.T) io.Reader {
		return func(t *testing.T) io.Reader {
			ours, theirs := connection(t, network)
			go func() { _, _ = ours.Write(data); _ = ours.Close() }()
			return theirs
		}
	}
	for name, input := range map[string]func(t *testing.T) io.Reader{
		"pipe": func(*testing.T) io.Reader { return bytes.NewReader(data) },
		"tcp":  fromSocket("tcp"),
		"unix": fromSocket("unix"),
		"file, from its position": func(t *testing.T) io.Reader {
			file := fileWith(t, append([]byte("read already"), data...))
			testkit.Must(file.Seek(int64(len("read already")), io.SeekStart))
			return file
		},
		"fifo": func(t *testing.T) io.Reader {
			name := filepath.Join(t.TempDir(), "fifo")
			require.NoError(t, syscall.Mkfifo(name, 0o600))
			go func() { _ = os.WriteFile(name, data, 0) }()
			return closedLater(t, testkit.Must(os.Open(name)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			cat := testkit.Program(t, "cat")
			cat.Stdin = input(t)
			assert.True(t, bytes.Equal(data, testkit.Must(cat.Output())))
		})
	}
	assert.Empty(t, testkit.Must(testkit.Program(t, "cat").Output()), "the null device")
}

func TestOneSocketForInputAndOutput(t *testing.T) {
	ours, theirs := connection(t, "unix")
	cat := testkit.Program(t, "cat with fmt")
	cat.Stdin, cat.Stdout = theirs, theirs
	require.NoError(t, cat.Start())
	data := testkit.Noise(4 << 20)
	go func() { _, _ = ours.Write(data) }()
	echoed := make([]byte, len(data))
	testkit.Must(io.ReadFull(ours, echoed))
	assert.True(t, bytes.Equal(data, echoed))
	assert.Zero(t, flagsOf(theirs)&syscall.O_NONBLOCK)
	require.NoError(t, ours.CloseWrite())
	require.NoError(t, cat.Wait())
}

func flagsOf(file *os.File) int {
	return testkit.OnFD(file, func(fd int) int { return testkit.Must(unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)) })
}

func TestInputThatNobodyWantsKeepsNothingAlive(t *testing.T) {
	for name, want := range map[string]string{"unused": "false\n", "paused": "", "one line": "a\n"} {
		read, write := pipe(t)
		testkit.Must(write.WriteString("a\n"))
		program := testkit.Program(t, name)
		program.Stdin = read
		assert.Equal(t, want, string(testkit.Must(program.Output())))
	}
	file, unused := fileWith(t, []byte("for the next program")), testkit.Program(t, "unused")
	unused.Stdin = file
	require.NoError(t, unused.Run())
	assert.Zero(t, testkit.Must(file.Seek(0, io.SeekCurrent)))
}

func TestUnreadableInputFailsOnlyWhenRead(t *testing.T) {
	dir := closedLater(t, testkit.Must(os.Open(t.TempDir())))
	unused, cat := testkit.Program(t, "unused"), testkit.Program(t, "cat")
	unused.Stdin, cat.Stdin, cat.Stderr = dir, dir, nil
	assert.NoError(t, unused.Run())
	output, err := cat.CombinedOutput()
	assert.Error(t, err)
	assert.Contains(t, string(output), "/dev/stdin")
}

func TestOutputKeepsItsPlaceAndSurvivesExit(t *testing.T) {
	want := strings.Join(mixedOutput, "")
	program := testkit.Program(t, "mixed")
	program.Stderr = nil
	assert.True(t, want == string(testkit.Must(program.CombinedOutput())), "a pipe")

	file := fileWith(t, nil)
	program = testkit.Program(t, "mixed")
	program.Stdout, program.Stderr = file, file
	require.NoError(t, program.Run())
	assert.True(t, want == string(testkit.Must(os.ReadFile(file.Name()))), "a file")

	assert.True(t, mixedOutput[1] == string(testkit.Must(testkit.Program(t, "non-blocking").Output())))
}

func TestABrokenPipeIsAnError(t *testing.T) {
	read, write := pipe(t)
	require.NoError(t, read.Close())
	var stderr strings.Builder
	program := testkit.Program(t, "careless write")
	program.Stdout, program.Stderr = write, &stderr
	assert.EqualError(t, program.Run(), "exit status 1")
	assert.Contains(t, stderr.String(), "EPIPE")
}

// redirect replaces one of package os's files until the end of the test.
func redirect(t *testing.T, standard **os.File, file *os.File) {
	original := *standard
	*standard = file
	t.Cleanup(func() { *standard = original })
}

func TestStreamsThatAreNoTerminal(t *testing.T) {
	read, write := pipe(t)
	redirect(t, &os.Stdin, read)
	redirect(t, &os.Stderr, write)
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		in, out := uvproc.Stdin(l), uvproc.Stderr(l)
		assert.Same(t, in, uvproc.Stdin(l))
		assert.Same(t, out, uvproc.Stderr(l))
		assert.False(t, in.IsTerminal() || in.IsRaw() || out.IsTerminal())
		assert.ErrorIs(t, in.SetRawMode(true), uvproc.ErrNotTerminal)
		assert.ErrorIs(t, testkit.ErrorOf(out.OnResize(func(int, int) {})), uvproc.ErrNotTerminal)
		testkit.Elsewhere(func() {
			assert.ErrorIs(t, testkit.PanicOf(func() { uvproc.Stdout(l) }), uv.ErrWrongGoroutine)
		})
		assert.NoError(t, out.Writer().Close())
		testkit.Must(os.Stderr.WriteString("still open\n"))
		assert.Equal(t, "still open", lines(in.Reader())())
	})
}

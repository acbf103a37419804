package uvproc_test

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvproc"
)

// A session is a program on a terminal of its own.
type session struct {
	*exec.Cmd
	master, slave *os.File
	normal        unix.Termios
	nextLine      func() string
}

func modeOf(terminal *os.File) unix.Termios {
	return *testkit.OnFD(terminal, func(fd int) *unix.Termios { return testkit.Must(unix.IoctlGetTermios(fd, unix.TCGETS)) })
}

func resize(t *testing.T, terminal *os.File, columns, rows uint16) {
	require.NoError(t, testkit.OnFD(terminal, func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: columns, Row: rows})
	}))
}

func startSession(t *testing.T, program string) *session {
	s := &session{Cmd: testkit.Program(t, program)}
	s.master, s.slave = testkit.Pty(t)
	s.normal, s.nextLine = modeOf(s.slave), lines(s.master)
	resize(t, s.master, 80, 24)
	s.Stdin, s.Stdout, s.Stderr = s.slave, s.slave, nil
	s.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	require.NoError(t, s.Start())
	t.Cleanup(func() { _ = s.Wait() })
	return s
}

func startRaw(t *testing.T) *session {
	s := startSession(t, "raw")
	require.Equal(t, "raw true", s.nextLine())
	require.True(t, s.isRaw())
	return s
}

func (s *session) isRaw() bool       { return modeOf(s.slave).Lflag&(unix.ICANON|unix.ECHO|unix.ISIG) == 0 }
func (s *session) isNormal() bool    { return modeOf(s.slave) == s.normal }
func (s *session) press(keys string) { testkit.Must(s.master.WriteString(keys)) }

func (s *session) outcome() string {
	_ = s.Wait()
	return s.ProcessState.String()
}

// A shell's background job ignores SIGINT, and nohup SIGHUP. Go forgets that once a test has
// listened for the signal, though it ignores it again afterwards.
var ignoredAtStart = map[os.Signal]bool{
	syscall.SIGINT: signal.Ignored(syscall.SIGINT),
	syscall.SIGHUP: signal.Ignored(syscall.SIGHUP),
}

func TestTheEndOfALoopAndFatalSignalsRestoreTheTerminal(t *testing.T) {
	for name, way := range map[string]struct {
		key     string
		signal  os.Signal
		outcome string
	}{
		"end":            {key: "e", outcome: "exit status 0"},
		"Stop":           {key: "s", outcome: "exit status 0"},
		"uncaught panic": {key: "p", outcome: "exit status 1"},
		"Goexit":         {key: "g", outcome: "exit status 0"},
		"SIGPIPE":        {key: "b", outcome: "signal: broken pipe"},
		"SIGABRT":        {signal: syscall.SIGABRT, outcome: "exit status 2"},
		"SIGINT":         {signal: syscall.SIGINT, outcome: "signal: interrupt"},
		"SIGTERM":        {signal: syscall.SIGTERM, outcome: "signal: terminated"},
		"SIGHUP":         {signal: syscall.SIGHUP, outcome: "signal: hangup"},
		"SIGQUIT":        {signal: syscall.SIGQUIT, outcome: "exit status 2"},
	} {
		t.Run(name, func(t *testing.T) {
			if ignoredAtStart[way.signal] {
				t.Skip("the test was started with the signal ignored, which a child inherits")
			}
			s := startRaw(t)
			s.press(way.key)
			if way.signal != nil {
				require.NoError(t, s.Process.Signal(way.signal))
			}
			assert.Equal(t, way.outcome, s.outcome())
			assert.True(t, s.isNormal())
		})
	}
}

func TestLeavingRawModeBeforeTheEnd(t *testing.T) {
	for _, key := range []string{"c", "n"} {
		s := startRaw(t)
		s.press(key)
		assert.Equal(t, "lingering", s.nextLine())
		assert.True(t, s.isNormal())
	}
}

func TestASignalThatIsHeardLeavesTheTerminalRaw(t *testing.T) {
	for _, key := range []string{"l", "N"} {
		s := startRaw(t)
		s.press(key)
		assert.Equal(t, "listening", s.nextLine())
		require.NoError(t, s.Process.Signal(syscall.SIGTERM))
		assert.Equal(t, "heard", s.nextLine())
		require.Eventually(t, s.isRaw, time.Minute, time.Millisecond)
		s.press("e")
		assert.Equal(t, "exit status 0", s.outcome())
		assert.True(t, s.isNormal())
	}
}

func TestSizeAndResize(t *testing.T) {
	s := startSession(t, "size")
	assert.Equal(t, "80 24 <nil>", s.nextLine())
	require.NoError(t, s.Process.Signal(syscall.SIGWINCH)) // with no change
	resize(t, s.master, 120, 40)
	assert.Equal(t, "120 40", s.nextLine())
	assert.Equal(t, "exit status 0", s.outcome())
}

func TestTypedLinesAndCtrlD(t *testing.T) {
	master, slave := testkit.Pty(t)
	testkit.Must(master.WriteString("one\ntwo\nthree\n\x04"))
	cat := testkit.Program(t, "cat")
	cat.Stdin = slave
	assert.Equal(t, "one\ntwo\nthree\n", string(testkit.Must(cat.Output())))
}

func TestOneLoopAtATimeHasRawMode(t *testing.T) {
	_, slave := testkit.Pty(t)
	redirect(t, &os.Stdin, slave)
	normal := modeOf(slave)
	t.Run("two loops", func(t *testing.T) {
		first, second := testkit.StartLoop(t), testkit.StartLoop(t)
		setRaw := func(l *uv.Loop, raw bool) error {
			return testkit.On(l, func(*uv.Task) error { return uvproc.Stdin(l).SetRawMode(raw) })
		}
		require.NoError(t, setRaw(first, true))
		require.NoError(t, setRaw(first, true))
		assert.ErrorIs(t, setRaw(second, true), libuv.EBUSY)
		require.NoError(t, setRaw(first, false))
		require.NoError(t, setRaw(second, true))
		assert.Zero(t, flagsOf(slave)&unix.O_NONBLOCK)
	})
	assert.Equal(t, normal, modeOf(slave))
}

func TestAPanicInAnExitHookStillEndsRawMode(t *testing.T) {
	_, slave := testkit.Pty(t)
	redirect(t, &os.Stdin, slave)
	normal := modeOf(slave)
	for range 2 { // the second would find it taken
		assert.ErrorContains(t, uv.Run(func(l *uv.Loop) {
			l.OnExit(func(error) { panic("in a hook") })
			assert.NoError(t, uvproc.Stdin(l).SetRawMode(true))
		}), "in a hook")
		assert.Equal(t, normal, modeOf(slave))
	}
}

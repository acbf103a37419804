package handles_test

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
)

// raise signals the test's own process, which must be an isolated one.
func raise(t *testing.T, sig os.Signal) { assert.NoError(t, handles.Kill(os.Getpid(), sig)) }

func TestEveryWatcherAndNotifyHearASignal(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	loops := []*libuv.Loop{testkit.NewLoop(t), testkit.NewLoop(t)}
	for _, sig := range []os.Signal{syscall.SIGUSR1, os.Interrupt, syscall.SIGCHLD, syscall.SIGPIPE, syscall.Signal(40)} {
		notified := make(chan os.Signal, 1)
		signal.Notify(notified, sig)
		var lasting, once []os.Signal
		watcher, oneShot := must(handles.NewSignal(loops[0])), must(handles.NewSignal(loops[1]))
		require.NoError(t, watcher.Start(syscall.SIGUSR2, func(os.Signal) { t.Error("replaced") }))
		require.NoError(t, watcher.Start(sig, func(got os.Signal) { lasting = append(lasting, got) }))
		require.NoError(t, oneShot.StartOnce(sig, func(got os.Signal) { once = append(once, got) }))
		for round := range 2 {
			raise(t, sig)
			testkit.Until(t, loops[0], func() bool { return len(lasting) > round })
			testkit.Run(t, loops[1])
			assert.Equal(t, sig, <-notified)
		}
		assert.Equal(t, []os.Signal{sig, sig}, lasting)
		assert.Equal(t, []os.Signal{sig}, once)

		require.NoError(t, watcher.Stop())
		raise(t, sig)
		assert.Equal(t, sig, <-notified, "Notify must outlive the watchers")
		signal.Stop(notified)
	}
}

// harmlessSignals are those that a Go program drops unless it asks for them.
var harmlessSignals = []syscall.Signal{
	syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM, syscall.SIGVTALRM, syscall.SIGWINCH,
	syscall.SIGIO, syscall.SIGXCPU, syscall.SIGXFSZ, syscall.SIGPWR, 35, 40,
}

// hear requires that a new watcher hears the signal that send sends.
func hear(t *testing.T, loop *libuv.Loop, sig syscall.Signal, send func()) {
	t.Helper()
	var heard os.Signal
	require.NoError(t, must(handles.NewSignal(loop)).StartOnce(sig, func(got os.Signal) { heard = got }))
	send()
	testkit.Run(t, loop)
	assert.Equal(t, sig, heard)
}

func TestASignalThatLandsOnThePool(t *testing.T) {
	if !testkit.Isolated(t, "UV_THREADPOOL_SIZE=1") {
		return
	}
	loop, thread := testkit.NewLoop(t), 0
	visitPool := func() { // its thread has then handled what was sent to it
		must(reqs.QueueWork(loop, func() { thread = syscall.Gettid() }, func(err error) { assert.NoError(t, err) }))
		testkit.Run(t, loop)
	}
	visitPool()
	for _, sig := range append([]syscall.Signal{syscall.SIGTERM, syscall.SIGHUP}, harmlessSignals...) {
		send := func() { require.NoError(t, syscall.Tgkill(os.Getpid(), thread, sig)) }
		if slices.Contains(harmlessSignals, sig) {
			send() // with nobody watching, it must not end the process
			visitPool()
		}
		hear(t, loop, sig, send)
		visitPool()
	}
}

func TestWatchingUndoesIgnore(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	loop := testkit.NewLoop(t)
	for _, sig := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGTERM, syscall.SIGTSTP} {
		for range 2 {
			signal.Ignore(sig)
			notified := make(chan os.Signal, 1)
			hear(t, loop, sig, func() {
				signal.Notify(notified, sig)
				raise(t, sig)
				assert.Equal(t, sig, <-notified)
			})
			signal.Stop(notified)
		}
	}
}

func TestASignalThatWasBlockedAtTheStart(t *testing.T) {
	if testkit.InChild(t) {
		hear(t, testkit.NewLoop(t), syscall.SIGUSR1, func() { raise(t, syscall.SIGUSR1) })
		return
	}
	runtime.LockOSThread() // the child inherits this thread's mask
	defer runtime.UnlockOSThread()
	var blocked unix.Sigset_t
	blocked.Val[0] = 1 << (syscall.SIGUSR1 - 1)
	require.NoError(t, unix.PthreadSigmask(unix.SIG_BLOCK, &blocked, nil))
	defer func() { assert.NoError(t, unix.PthreadSigmask(unix.SIG_UNBLOCK, &blocked, nil)) }()
	testkit.Pass(t, testkit.Child(t))
}

func TestHarmlessSignalsAreNotIgnoredInChildren(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGALRM} {
		assert.False(t, signal.Ignored(sig))
		script := fmt.Sprintf("kill -%d $$", sig)
		_, wait := spawn(t, testkit.NewLoop(t), shell(script))
		assert.Equal(t, sig, wait().Signal)
		assert.EqualError(t, exec.CommandContext(t.Context(), "sh", "-c", script).Run(), "signal: "+sig.String())
	}
}

func TestSignalsThatGoNeedsAreRefused(t *testing.T) {
	watcher := must(handles.NewSignal(testkit.NewLoop(t)))
	ignore := func(os.Signal) {}
	for _, sig := range []syscall.Signal{
		syscall.SIGKILL, syscall.SIGSTOP, syscall.SIGURG, syscall.SIGPROF, syscall.SIGSEGV, syscall.SIGBUS,
		syscall.SIGFPE, syscall.SIGILL, syscall.SIGTRAP, syscall.SIGSYS, 32, 33, 34, 0, -1, 65,
	} {
		assert.ErrorIs(t, watcher.Start(sig, ignore), libuv.EINVAL, sig)
	}
	require.NoError(t, watcher.Close(nil))
	assert.ErrorIs(t, watcher.Start(syscall.SIGUSR1, ignore), libuv.ErrClosed)
	assert.ErrorIs(t, watcher.Stop(), libuv.ErrClosed)
}

func TestDefaultActionsAreUntouched(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		for _, history := range []string{"imported", "watched before"} {
			t.Run(fmt.Sprint(sig, " ", history), func(t *testing.T) {
				if signal.Ignored(sig) {
					t.Skip("the test was started with the signal ignored")
				}
				if testkit.InChild(t) {
					if watcher := must(handles.NewSignal(must(libuv.NewLoop()))); history != "imported" {
						require.NoError(t, watcher.Start(sig, func(os.Signal) {}))
						require.NoError(t, watcher.Close(nil))
					}
					fmt.Println("ready")
					time.Sleep(time.Minute)
				}
				child := testkit.Child(t)
				lines := bufio.NewScanner(must(child.StdoutPipe()))
				require.NoError(t, child.Start())
				for lines.Text() != "ready" {
					require.True(t, lines.Scan())
				}
				require.NoError(t, child.Process.Signal(sig))
				assert.EqualError(t, child.Wait(), "signal: "+sig.String())
			})
		}
	}
}

func TestAStormOfSignalsWhileChildrenExit(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	loop, heard := testkit.NewLoop(t), 0
	testkit.BlockPool(t, loop)() // so that C's threads take some of the signals
	watcher := must(handles.NewSignal(loop))
	require.NoError(t, watcher.Start(syscall.SIGWINCH, func(os.Signal) { heard++ }))
	var storm sync.WaitGroup
	storm.Go(func() {
		for range 20_000 { // more than the sentinels' pipe holds
			raise(t, syscall.SIGWINCH)
			raise(t, syscall.SIGCHLD)
		}
	})
	for range 50 {
		_, wait := spawn(t, loop, shell("exit 1"))
		assert.Equal(t, 1, wait().Code)
		assert.NoError(t, exec.CommandContext(t.Context(), "true").Run())
	}
	storm.Wait()
	testkit.Until(t, loop, func() bool { return heard > 0 })
}

func TestAProgramStartedWithClosedStandardDescriptors(t *testing.T) {
	if !testkit.InChild(t) {
		child := testkit.Child(t)
		child.Path, child.Args = "/bin/sh", append([]string{"sh", "-c", `exec "$@" <&- 2>&-`, "sh"}, child.Args...)
		testkit.Pass(t, child)
		return
	}
	for _, fd := range []string{"0", "2"} {
		assert.Equal(t, os.DevNull, must(os.Readlink("/proc/self/fd/"+fd)))
	}
	assert.Equal(t, "ok\n", output(t, testkit.NewLoop(t), shell("echo ok")))
}

func handlerMask(t *testing.T, field string) (mask uint64) {
	_, rest, _ := strings.Cut(string(must(os.ReadFile("/proc/self/status"))), field+":")
	_, err := fmt.Sscanf(rest, "%x", &mask)
	require.NoError(t, err)
	return mask
}

func TestStopSignalsGetTheirDefaultActionBack(t *testing.T) {
	testkit.SkipIfEmulated(t, "qemu", "the actions in /proc are the emulator's")
	if !testkit.Isolated(t) {
		return
	}
	loop := testkit.NewLoop(t)
	for _, sig := range []syscall.Signal{syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU} {
		isDefault := func() bool { return (handlerMask(t, "SigCgt")|handlerMask(t, "SigIgn"))&(1<<(sig-1)) == 0 }
		if !isDefault() {
			t.Skip("the test was started with the signal ignored")
		}
		for range 2 {
			other := must(handles.NewSignal(loop))
			require.NoError(t, errors.Join(other.Start(sig, nil), other.Unref()))
			hear(t, loop, sig, func() { raise(t, sig) })
			assert.False(t, isDefault())
			require.NoError(t, other.Close(nil))
			assert.True(t, isDefault())
		}

		notified := make(chan os.Signal, 2)
		signal.Notify(notified, sig)
		hear(t, loop, sig, func() { raise(t, sig) })
		assert.Equal(t, sig, <-notified)
		raise(t, sig)
		assert.Equal(t, sig, <-notified, "an earlier Notify outlives the watchers")
	}
}

func TestSpawnUndoesIgnoringExits(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	signal.Ignore(syscall.SIGCHLD)
	_, wait := spawn(t, testkit.NewLoop(t), shell("exit 3"))
	assert.Equal(t, 3, wait().Code)
}

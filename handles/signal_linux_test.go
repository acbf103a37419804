package handles_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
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

//go:build unix

package uvexec_test

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvexec"
)

var errGaveUp = errors.New("gave up")

// tether gives cmd a descriptor 3 that ends with the test, and a descriptor 4.
// gone returns once every process that has those has ended.
func tether(t *testing.T, cmd *uvexec.Cmd) (gone func()) {
	testkit.NoLeaks(t)
	var ends [4]*os.File
	for i := 0; i < len(ends); i += 2 {
		var err error
		ends[i], ends[i+1], err = os.Pipe()
		require.NoError(t, err)
	}
	for _, end := range ends {
		end.Fd() // makes it blocking
		t.Cleanup(func() { _ = end.Close() })
	}
	cmd.ExtraFiles = []syscall.Conn{ends[0], ends[3]}
	return func() {
		require.NoError(t, ends[3].Close())
		testkit.Must(io.ReadAll(ends[2]))
	}
}

func TestTimeout(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		cmd := uvexec.Command("sleep", "100")
		cmd.Timeout = 10 * time.Millisecond
		failed := failure(t, tk, uvexec.Run(l, cmd))
		assert.ErrorIs(t, failed, context.DeadlineExceeded)
		assert.Equal(t, syscall.SIGTERM, failed.Signal)

		cmd.StopSignal = syscall.SIGHUP
		assert.Equal(t, syscall.SIGHUP, failure(t, tk, uvexec.Run(l, cmd)).Signal)

		cmd.Args, cmd.Timeout = []string{"0.02"}, math.MaxInt64
		printed(tk, l, cmd)
	})
}

func TestStoppingAlwaysEnds(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		exit   uvexec.Exit
		rest   string
	}{
		"ignores SIGTERM":       {"trap '' TERM; echo; read x", uvexec.Exit{Code: -1, Signal: os.Kill}, ""},
		"grandchild holds pipe": {"cat <&3 & echo; wait", uvexec.Exit{Code: -1, Signal: syscall.SIGTERM}, ""},
		"last words":            {"trap 'echo bye; exit 0' TERM; cat <&3 & echo; wait", uvexec.Exit{}, "bye\n"},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := uvexec.Shell(c.script)
			if c.exit.Signal == os.Kill {
				cmd.KillDelay = 10 * time.Millisecond
			}
			tether(t, &cmd)
			testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
				ctx, cancel := context.WithCancelCause(t.Context())
				child := uvexec.SpawnContext(ctx, l, cmd)
				var exit uvexec.Exit
				child.OnExit(func(e uvexec.Exit) { exit = e })
				awaitLine(child.Stdout)
				cancel(errGaveUp)
				assert.ErrorIs(t, testkit.ErrorOf(child.Wait().Await(tk)), errGaveUp)
				assert.Equal(t, c.exit, exit)
				assert.Equal(t, c.rest, string(testkit.Must(io.ReadAll(child.Stdout.Reader()))))
			})
		})
	}
}

func TestTimeoutAfterTheChildHasExited(t *testing.T) {
	cmd := uvexec.Shell("cat <&3 &")
	cmd.Timeout = 50 * time.Millisecond
	tether(t, &cmd)
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		assert.ErrorIs(t, failure(t, tk, uvexec.Run(l, cmd)), context.DeadlineExceeded)
	})
}

func TestStoppingADetachedChildStopsItsGroup(t *testing.T) {
	cmd := uvexec.Shell("cat <&3 & echo; wait")
	cmd.Detached, cmd.KillDelay = true, 100*time.Millisecond // the loop waits that long for a zombie
	gone := tether(t, &cmd)
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		ctx, cancel := context.WithCancel(t.Context())
		child := uvexec.SpawnContext(ctx, l, cmd)
		awaitLine(child.Stdout)
		cancel()
		assert.ErrorIs(t, testkit.ErrorOf(child.Wait().Await(tk)), context.Canceled)
	})
	gone()
}

func TestAGroupIsKilledAfterItsLeaderIsDead(t *testing.T) {
	const stubborn = "(trap '' TERM; echo; exec cat <&3) &"
	for name, c := range map[string]struct {
		script                 string
		leaderFirst, stopsLoop bool
	}{
		"the leader dies of the signal": {script: stubborn + " wait"},
		"the leader had exited":         {script: stubborn, leaderFirst: true},
		"the loop is stopped":           {script: stubborn + " wait", stopsLoop: true},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := uvexec.Shell(c.script)
			cmd.Detached, cmd.KillDelay = true, 50*time.Millisecond
			if c.stopsLoop {
				cmd.KillDelay = math.MaxInt64
			}
			gone := tether(t, &cmd)
			testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
				ctx, cancel := context.WithCancel(t.Context())
				child := uvexec.SpawnContext(ctx, l, cmd)
				exited, r := uv.WithResolvers[uvexec.Exit](l)
				child.OnExit(r.Resolve)
				awaitLine(child.Stdout)
				if c.leaderFirst {
					testkit.Must(exited.Await(tk))
				}
				cancel()
				assert.ErrorIs(t, testkit.ErrorOf(child.Wait().Await(tk)), context.Canceled)
				if c.stopsLoop {
					l.SetImmediate(l.Stop)
				}
			})
			gone()
		})
	}
}

func TestAnEmptyGroupDoesNotHoldTheLoop(t *testing.T) {
	cmd := uvexec.Command("sleep", "100")
	cmd.Detached, cmd.Timeout, cmd.KillDelay = true, time.Millisecond, math.MaxInt64
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		assert.Equal(t, syscall.SIGTERM, failure(t, tk, uvexec.Run(l, cmd)).Signal)
	})
}

func TestAContextThatEndsTheLoopStopsTheChild(t *testing.T) {
	cmd := uvexec.Command("sleep", "100")
	gone := tether(t, &cmd)
	ctx, cancel := context.WithCancel(t.Context())
	assert.ErrorIs(t, uv.Run(func(l *uv.Loop) {
		uvexec.RunContext(ctx, l, cmd)
		cancel()
	}, uv.WithContext(ctx)), context.Canceled)
	gone()
}

func TestAContextThatHasEndedStartsNothing(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(errGaveUp)
		child := uvexec.SpawnContext(ctx, l, uvexec.Command("true"))
		assert.Zero(t, child.Pid())
		assert.ErrorIs(t, testkit.ErrorOf(child.Wait().Await(tk)), errGaveUp)
	})
}

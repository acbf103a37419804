package uvexec_test

import (
	"context"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvexec"
)

func TestAChildThatFinishedWhileTheLoopWasBusyHasNotTimedOut(t *testing.T) {
	cmd := uvexec.Command("head", "-c", "65536", "/dev/zero")
	cmd.Timeout = 10 * time.Millisecond
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		checkPhase, r := uv.WithResolvers[int](l)
		l.SetImmediate(func() { r.Resolve(0) })
		testkit.Must(checkPhase.Await(tk))

		child := uvexec.Spawn(l, cmd)
		require.NoError(t, unix.Waitid(unix.P_PID, child.Pid(), new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil))
		time.Sleep(2 * cmd.Timeout)
		assert.Equal(t, uvexec.Exit{}, testkit.Must(child.Wait().Await(tk)))
		assert.Len(t, testkit.Must(io.ReadAll(child.Stdout.Reader())), 65536)
	})
}

func TestACancelThatCameBeforeTheExitWasHeardWins(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for range 20 {
			ctx, cancel := context.WithCancel(t.Context())
			child := uvexec.SpawnContext(ctx, l, uvexec.Command("true"))
			require.NoError(t, unix.Waitid(unix.P_PID, child.Pid(), new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil))
			cancel()
			assert.ErrorIs(t, testkit.ErrorOf(child.Wait().Await(tk)), context.Canceled)
		}
	})
}

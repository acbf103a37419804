//go:build unix

package uvexec_test

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvexec"
	"github.com/go-libuv/libuv/uv/uvio"
)

func zeros(bytes int) uvexec.Cmd { return uvexec.Command("head", "-c", fmt.Sprint(bytes), "/dev/zero") }

func TestOutputOutlivesTheChild(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for _, size := range []int{0, 5, 100_000} { // the last is more than the stream reads ahead
			child := uvexec.Spawn(l, zeros(size))
			assert.Equal(t, uvexec.Exit{}, testkit.Must(child.Wait().Await(tk)))
			assert.Len(t, testkit.Must(io.ReadAll(child.Stdout.Reader())), size)
			assert.Equal(t, uvexec.Exit{}, testkit.Must(child.Wait().Await(tk)))
		}
	})
}

func TestUnreadOutputHoldsNoDescriptor(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		defer testkit.ExhaustDescriptors(t, 16)()
		for range 20 {
			testkit.Must(uvexec.Spawn(l, zeros(100_000)).Wait().Await(tk))
		}
	})
}

func TestOutOfDescriptors(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for spare := range 7 {
			release := testkit.ExhaustDescriptors(t, spare)
			child := uvexec.Spawn(l, uvexec.Command("true"))
			release()
			assert.ErrorIs(t, testkit.ErrorOf(child.Wait().Await(tk)), libuv.EMFILE)
			assert.Empty(t, testkit.Must(io.ReadAll(child.Stderr.Reader())))
		}
	})
}

func TestCloseWaitsForASlowListener(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		child, got := uvexec.Spawn(l, zeros(300_000)), 0
		child.Stdout.OnData(func(p []byte) {
			got += len(p)
			child.Stdout.Pause()
			l.SetTimeout(time.Millisecond, child.Stdout.Resume)
		})
		testkit.Must(child.Wait().Await(tk))
		assert.Equal(t, 300_000, got)
	})
}

func TestOneChildPipedIntoAnother(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		from, to := uvexec.Spawn(l, zeros(5_000_000)), uvexec.Spawn(l, uvexec.Shell("wc -c | tr -d ' '"))
		assert.EqualValues(t, 5_000_000, testkit.Must(uvio.Pipe(to.Stdin, from.Stdout).Await(tk)))
		assert.Equal(t, "5000000\n", string(testkit.Must(io.ReadAll(to.Stdout.Reader()))))
	})
}

func TestAChildThatClosesItsInput(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		child := uvexec.Spawn(l, uvexec.Shell("exec <&-; echo; exec sleep 100"))
		awaitLine(child.Stdout)
		assert.ErrorIs(t, testkit.ErrorOf(child.Stdin.Send([]byte("a"))), libuv.EPIPE)

		require.NoError(t, child.Kill(syscall.SIGINT))
		assert.Equal(t, uvexec.Exit{Code: -1, Signal: syscall.SIGINT}, testkit.Must(child.Wait().Await(tk)))
		assert.ErrorIs(t, child.Kill(os.Kill), os.ErrProcessDone)
		assert.ErrorIs(t, child.Kill(os.Kill), libuv.ESRCH)
	})
}

func TestAFailureThatNobodyHearsIsUncaught(t *testing.T) {
	testkit.NoLeaks(t)
	assert.ErrorIs(t, uv.Run(func(l *uv.Loop) {
		child := uvexec.Spawn(l, uvexec.Command("/missing"))
		assert.ErrorIs(t, child.Err(), fs.ErrNotExist)
		assert.ErrorIs(t, child.Kill(syscall.Signal(0)), libuv.ESRCH)
		child.Unref()
	}), fs.ErrNotExist)
}

func TestCloseFollowsAPanicInAnExitListener(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		uncaught := 0
		l.OnUncaught(func(error) { uncaught++ })
		child := uvexec.Spawn(l, uvexec.Command("true"))
		child.OnExit(func(uvexec.Exit) { panic("in a listener") })
		testkit.Must(child.Wait().Await(tk))
		assert.Equal(t, 1, uncaught)
	})
}

func TestRefAndUnref(t *testing.T) {
	pid := 0
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		cmd := uvexec.Cmd{Name: "sleep", Args: []string{"100"}, Stdout: uvexec.Discard(), Stderr: uvexec.Discard()}
		left := uvexec.Spawn(l, cmd)
		left.Unref()
		pid = left.Pid()

		cmd.Args = []string{"0.01"}
		awaited := uvexec.Spawn(l, cmd)
		awaited.Unref()
		awaited.Ref()
		testkit.Must(awaited.Wait().Await(tk))
	})
	assert.NoError(t, handles.Kill(pid, os.Kill), "it outlives the loop")
}

func TestEventsHaveTheValuesOfSpawn(t *testing.T) {
	var user uv.Local[string]
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		var child *uvexec.Child
		user.Run(l, "spawner", func() { child = uvexec.Spawn(l, uvexec.Command("cat")) })
		var heard []string
		note := func() {
			value, _ := user.Get(l)
			heard = append(heard, value)
		}
		user.Run(l, "other", func() {
			child.OnSpawn(note)
			child.Stdout.OnData(func([]byte) { note() })
			child.OnExit(func(uvexec.Exit) { note() })
			child.OnClose(func(uvexec.Exit) { note() })
			testkit.Must(child.Stdin.Send([]byte("a")))
			child.Stdin.End()
		})
		testkit.Must(child.Wait().Await(tk))
		assert.Equal(t, []string{"spawner", "spawner", "spawner", "spawner"}, heard)
	})
}

func TestACallbacksWritesToAChildThatIsNotReadingAreQueuedWhole(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		child, sent := uvexec.Spawn(l, uvexec.Command("cat")), testkit.Noise(1<<20)
		l.SetImmediate(func() {
			input := child.Stdin.Writer()
			for piece := range slices.Chunk(sent, 10_000) {
				testkit.Must(input.Write(piece))
			}
			child.Stdin.End()
		})
		assert.True(t, bytes.Equal(sent, testkit.Must(io.ReadAll(child.Stdout.Reader()))))
		testkit.Must(child.Wait().Await(tk))
	})
}

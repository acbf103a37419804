package uvexec_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvexec"
)

// again returns the command that runs the current test in a child.
func again(t *testing.T) uvexec.Cmd {
	child := testkit.Child(t)
	return uvexec.Cmd{Name: child.Path, Args: child.Args[1:], Env: child.Env}
}

func TestInputAndOutput(t *testing.T) {
	if testkit.InChild(t) {
		testkit.Must(io.Copy(os.Stderr, os.Stdin))
		os.Exit(3)
	}
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		cmd := again(t)
		cmd.Input = bytes.Repeat([]byte("line\n\x1a"), 100_000)
		failed := failure(t, tk, uvexec.Run(l, cmd))
		assert.Equal(t, 3, failed.Code)
		assert.True(t, bytes.Equal(cmd.Input, failed.Stderr))

		cmd.Input, cmd.Stderr = []byte("merged"), uvexec.SameAsStdout()
		assert.Contains(t, string(failure(t, tk, uvexec.Run(l, cmd)).Stdout), "merged")
	})
}

func TestATimeoutStopsAChild(t *testing.T) {
	if testkit.InChild(t) {
		time.Sleep(time.Minute)
	}
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for _, detached := range []bool{false, true} {
			cmd := again(t)
			cmd.Timeout, cmd.Detached = 50*time.Millisecond, detached
			failed := failure(t, tk, uvexec.Run(l, cmd))
			assert.ErrorIs(t, failed, context.DeadlineExceeded)
			assert.Equal(t, syscall.SIGTERM, failed.Signal)
		}
	})
}

func TestShell(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		assert.Equal(t, "\"a  b\"\r\nc\r\n", printed(tk, l, uvexec.Shell(`echo "a  b"& echo c`)))
		assert.ErrorIs(t, failure(t, tk, uvexec.Run(l, uvexec.Shell("echo %1", "text"))), errors.ErrUnsupported)
		assert.ErrorIs(t, failure(t, tk, uvexec.Run(l, uvexec.Command("no-such-program"))), fs.ErrNotExist)
	})
}

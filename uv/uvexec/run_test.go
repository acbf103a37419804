//go:build unix

package uvexec_test

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvexec"
)

func TestArgumentsStayText(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		const text = "$(echo no); `echo no` * 'a b' \"\n-c"
		assert.Equal(t, text+"||", printed(tk, l, uvexec.Command("printf", "%s|", text, "")))
		assert.Equal(t, text, printed(tk, l, uvexec.Shell(`printf %s "$1" | cat`, text)))
		assert.ErrorIs(t, failure(t, tk, uvexec.Run(l, uvexec.Command("echo no"))), fs.ErrNotExist)
	})
}

func TestEnvironmentAndDirectory(t *testing.T) {
	dir := testkit.Must(filepath.EvalSymlinks(t.TempDir()))
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		assert.Equal(t, "A=2\n", printed(tk, l, uvexec.Cmd{Name: "/usr/bin/env", Env: []string{"A=1", "A=2"}}))
		assert.Empty(t, printed(tk, l, uvexec.Cmd{Name: "/usr/bin/env", Env: []string{}}))
		assert.Equal(t, dir+"\n", printed(tk, l, uvexec.Cmd{Name: "pwd", Args: []string{"-P"}, Dir: dir}))
		assert.ErrorContains(t, failure(t, tk, uvexec.Run(l, uvexec.Cmd{Name: "pwd", Dir: dir + "/missing"})), dir+"/missing")
	})
}

func TestInputComesBack(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		cmd := uvexec.Command("cat")
		assert.Empty(t, printed(tk, l, cmd))
		cmd.Input = bytes.Repeat([]byte("0123456789abcde\xff"), uvexec.DefaultMaxOutput/16)
		assert.True(t, string(cmd.Input) == printed(tk, l, cmd))

		cmd.Name = "true"
		assert.Empty(t, printed(tk, l, cmd), "a child need not read its input")
	})
}

func TestStdioChoices(t *testing.T) {
	file := testkit.Must(os.Create(filepath.Join(t.TempDir(), "out")))
	t.Cleanup(func() { _ = file.Close() })
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		cmd := uvexec.Shell("cat /dev/stdin >/dev/stdout; echo b >/dev/stderr; echo c")
		cmd.Input, cmd.Stderr = []byte("a\n"), uvexec.SameAsStdout()
		assert.Equal(t, "a\nb\nc\n", printed(tk, l, cmd))

		cmd = uvexec.Shell("echo a; echo b >&2; echo c >&3")
		cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = uvexec.File(file), uvexec.Discard(), []syscall.Conn{file}
		assert.Empty(t, printed(tk, l, cmd))
		assert.Equal(t, "a\nc\n", string(testkit.Must(os.ReadFile(file.Name()))))
	})
}

func TestInherit(t *testing.T) {
	if !testkit.InChild(t) {
		assert.Contains(t, string(testkit.Must(testkit.Child(t).Output())), "from the grandchild\n")
		return
	}
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		cmd := uvexec.Command("echo", "from the grandchild")
		cmd.Stdout = uvexec.Inherit()
		printed(tk, l, cmd)
	})
}

func TestFailuresCarryTheOutput(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		failed := failure(t, tk, uvexec.Run(l, uvexec.Shell("echo out; echo why >&2; exit 3")))
		assert.Equal(t, uvexec.Result{Exit: uvexec.Exit{Code: 3}, Stdout: []byte("out\n"), Stderr: []byte("why\n")}, failed.Result)
		assert.EqualError(t, failed, `uvexec.Run /bin/sh: exit code 3: "why"`)

		failed = failure(t, tk, uvexec.Run(l, uvexec.Shell("kill -9 $$")))
		assert.Equal(t, uvexec.Exit{Code: -1, Signal: os.Kill}, failed.Exit)
		assert.EqualError(t, failed, "uvexec.Run /bin/sh: signal: killed")
	})
}

func TestOutputLimit(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for _, script := range []string{"exec yes", "exec yes >&2", "yes & wait"} {
			failed := failure(t, tk, uvexec.Run(l, uvexec.Shell(script)))
			assert.ErrorIs(t, failed, uvexec.ErrOutputLimit)
			assert.Equal(t, uvexec.DefaultMaxOutput, max(len(failed.Stdout), len(failed.Stderr)))
		}
		cmd := uvexec.Command("printf", "abc")
		cmd.MaxOutput = 3
		assert.Equal(t, "abc", printed(tk, l, cmd))
		cmd.MaxOutput = 2
		assert.Equal(t, "ab", string(failure(t, tk, uvexec.Run(l, cmd)).Stdout))
	})
}

func TestBadCommands(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for i, cmd := range []uvexec.Cmd{
			{},
			{Name: "true", Args: []string{"a\x00b"}},
			{Name: "true", Env: []string{"A=\x00"}},
			{Name: "true", Input: []byte("a"), Stdin: uvexec.Inherit()},
			{Name: "true", Stdout: uvexec.SameAsStdout()},
			{Name: "true", Stdout: uvexec.File(nil)},
			{Name: "true", Stdout: uvexec.File((*os.File)(nil))},
			{Name: "true", MaxOutput: -1},
		} {
			assert.ErrorIs(t, failure(t, tk, uvexec.Run(l, cmd)), libuv.EINVAL, i)
		}
		assert.ErrorIs(t, failure(t, tk, uvexec.Run(l, uvexec.Command(t.TempDir()))), fs.ErrPermission)
		assert.ErrorIs(t, failure(t, tk, uvexec.Run(l, uvexec.Cmd{Name: "true", Timeout: -time.Second})), context.DeadlineExceeded)
		var none context.Context
		assert.ErrorContains(t, testkit.PanicOf(func() { uvexec.RunContext(none, l, uvexec.Command("true")) }), "nil context")
		testkit.Elsewhere(func() {
			assert.ErrorIs(t, testkit.PanicOf(func() { uvexec.Run(l, uvexec.Command("true")) }), uv.ErrWrongGoroutine)
		})
	})
}

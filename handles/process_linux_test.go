package handles_test

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func TestAChildThatOutlivesItsHandleIsReaped(t *testing.T) {
	loop := testkit.NewLoop(t)
	stdin := must(handles.NewPipe(loop, false))
	child, _ := spawn(t, loop, handles.ProcessOptions{File: "cat", Stdio: []handles.Stdio{handles.CreatePipe(stdin, handles.ChildReads)}})
	require.NoError(t, child.Kill(syscall.Signal(0)))
	require.NoError(t, child.Close(nil))
	testkit.Run(t, loop)
	assert.DirExists(t, fmt.Sprint("/proc/", child.Pid()))
	require.NoError(t, stdin.Close(nil))
	assert.Eventually(t, func() bool { return testkit.ErrorOf(os.Stat(fmt.Sprint("/proc/", child.Pid()))) != nil }, time.Minute, time.Millisecond)
}

func TestDisableStdioInheritance(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	loop, inherited := testkit.NewLoop(t), must(unix.Dup(1))
	defer unix.Close(inherited)
	probe := shell(fmt.Sprintf("test -e /proc/self/fd/%d && echo open || echo closed", inherited))
	assert.Equal(t, "open\n", output(t, loop, probe))
	handles.DisableStdioInheritance()
	assert.Equal(t, "closed\n", output(t, loop, probe))
}

func TestAChildHasTheFirstFileLimitAndTheSameRights(t *testing.T) {
	testkit.SkipIfEmulated(t, "qemu", "the limit is the emulator's")
	if !testkit.InChild(t) {
		child := testkit.Child(t)
		child.Path, child.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -Sn 200 && exec "$@"`, "sh"}, child.Args...)
		testkit.Pass(t, child)
		return
	}
	_ = syscall.Setgroups([]int{7, 8}) // only root may, and only root could lose them
	const script = "ulimit -n; grep -E '^(Uid|Gid|Groups|Cap)' /proc/self/status"
	want := string(must(exec.CommandContext(t.Context(), "sh", "-c", script).Output()))
	require.Regexp(t, "^200\n", want)
	loop := testkit.NewLoop(t)
	for range 20 {
		require.Equal(t, want, output(t, loop, shell(script)))
	}
}

func TestAFailedSpawnLeavesNothingToClose(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	for _, outOfDescriptors := range []bool{false, true} {
		for _, file := range []string{"", "/no/such/program"} {
			loop := must(libuv.NewLoop())
			stdin, want, release := must(handles.NewPipe(loop, false)), libuv.ENOENT, func() {}
			if outOfDescriptors && file != "" {
				want, release = libuv.EMFILE, testkit.ExhaustDescriptors(t, 0)
			}
			_, err := handles.Spawn(loop, handles.ProcessOptions{File: file, Stdio: []handles.Stdio{handles.CreatePipe(stdin, handles.ChildReads)}}, nil)
			release()
			assert.ErrorIs(t, err, want)
			require.NoError(t, loop.Walk(func(h libuv.Handle) { assert.Same(t, stdin, h) }))
			require.NoError(t, stdin.Close(nil))
			testkit.Run(t, loop)

			assert.Error(t, testkit.ErrorOf(handles.Spawn(loop, handles.ProcessOptions{File: file}, nil)))
			assert.NoError(t, loop.Close(), "with no turn in between")
		}
	}
}

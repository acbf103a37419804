package handles_test

import (
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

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

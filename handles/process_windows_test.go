package handles_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

// again returns the options that run the current test in a child.
func again(t *testing.T, args ...string) handles.ProcessOptions {
	child := testkit.Child(t, "GREETING=héllo")
	return handles.ProcessOptions{File: child.Path, Args: append(child.Args, args...), Env: child.Env}
}

func TestSpawnPassesItsOptions(t *testing.T) {
	if testkit.InChild(t) {
		fmt.Printf("%q %s %s\n", flag.Args(), os.Getenv("GREETING"), must(os.Getwd()))
		return
	}
	args := []string{"two words", "", `"quoted" \`, "%PATH% & 名"}
	options := again(t, args...)
	options.Dir = t.TempDir()
	assert.Contains(t, output(t, testkit.NewLoop(t), options), fmt.Sprintf("%q héllo %s\n", args, options.Dir))
}

func TestStdio(t *testing.T) {
	if testkit.InChild(t) {
		must(io.Copy(os.Stderr, os.Stdin))
		os.Exit(7)
	}
	loop, file := testkit.NewLoop(t), must(os.Create(filepath.Join(t.TempDir(), "log")))
	defer file.Close()
	stdin, options := must(handles.NewPipe(loop, false)), again(t)
	options.Stdio = []handles.Stdio{handles.CreatePipe(stdin, handles.ChildReads), {}, handles.InheritFile(file)}
	child, wait := spawn(t, loop, options)
	must(stdin.Write([]byte("input\n"), nil))
	must(stdin.Shutdown(nil))
	assert.Equal(t, handles.Exit{Code: 7}, wait())
	assert.Equal(t, "input\n", string(must(os.ReadFile(file.Name()))))
	assert.ErrorIs(t, child.Kill(syscall.Signal(0)), libuv.ESRCH)
}

func TestKill(t *testing.T) {
	if testkit.InChild(t) {
		time.Sleep(time.Minute)
	}
	child, wait := spawn(t, testkit.NewLoop(t), again(t))
	assert.NoError(t, handles.Kill(child.Pid(), syscall.Signal(0)))
	assert.ErrorIs(t, child.Kill(syscall.SIGHUP), errors.ErrUnsupported)
	assert.ErrorIs(t, handles.Kill(-child.Pid(), syscall.Signal(0)), errors.ErrUnsupported)
	require.NoError(t, child.Kill(syscall.SIGTERM))
	assert.Equal(t, handles.Exit{Code: 1, Signal: syscall.SIGTERM}, wait())
}

func TestAFailedSpawnLeavesNothing(t *testing.T) {
	testkit.NoLeaks(t)
	loop := must(libuv.NewLoop())
	try := func(options handles.ProcessOptions) error {
		return testkit.ErrorOf(handles.Spawn(loop, options, func(handles.Exit) { t.Error("exited") }))
	}
	assert.ErrorIs(t, try(handles.ProcessOptions{File: "no-such-program"}), fs.ErrNotExist)
	assert.ErrorIs(t, try(handles.ProcessOptions{File: "cmd", UID: new(1)}), errors.ErrUnsupported)
	for _, name := range []string{"a.bat", `dir\a.CMD`, "a.bat. ."} {
		assert.ErrorContains(t, try(handles.ProcessOptions{File: name}), "batch file")
	}
	assert.NoError(t, loop.Close())
}

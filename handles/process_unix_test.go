//go:build unix

package handles_test

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func shell(script string) handles.ProcessOptions {
	return handles.ProcessOptions{File: "sh", Args: []string{"sh", "-c", script}}
}

func assertNoChildren(t *testing.T) {
	assert.ErrorIs(t, testkit.ErrorOf(unix.Wait4(-1, nil, unix.WNOHANG, nil)), unix.ECHILD)
}

func TestSpawnPassesItsOptions(t *testing.T) {
	loop, dir := testkit.NewLoop(t), t.TempDir()
	options := shell(`echo "$1|$2|$GREETING|$HOME"; pwd`)
	options.Args = append(options.Args, "name", "$(two words)", "")
	options.Env, options.Dir = []string{"GREETING=hello"}, dir
	assert.Equal(t, "$(two words)||hello|\n"+dir+"\n", output(t, loop, options))

	t.Setenv("GREETING", "inherited")
	assert.Equal(t, "inherited\n", output(t, loop, shell("echo $GREETING")))
	assert.Empty(t, output(t, loop, handles.ProcessOptions{File: "/usr/bin/env", Env: []string{}}))

	options = handles.ProcessOptions{File: "cat", Flags: handles.ProcessDetached | handles.ProcessHide}
	options.Stdio = []handles.Stdio{handles.CreatePipe(must(handles.NewPipe(loop, false)), handles.ChildReads)}
	child, wait := spawn(t, loop, options)
	assert.Equal(t, child.Pid(), must(unix.Getsid(child.Pid())))
	require.NoError(t, handles.Kill(child.Pid(), syscall.SIGTERM))
	assert.Equal(t, handles.Exit{Signal: syscall.SIGTERM}, wait())
}

func TestSpawnAsAnotherUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	options := shell("id -u; id -g")
	options.UID, options.GID = new(1234), new(5678)
	assert.Equal(t, "1234\n5678\n", output(t, testkit.NewLoop(t), options))
}

func TestStdio(t *testing.T) {
	loop, path := testkit.NewLoop(t), filepath.Join(t.TempDir(), "log")
	stdin, file := must(handles.NewPipe(loop, false)), must(os.Create(path))
	defer file.Close()
	childs, ours := tcpPair(t, loop)
	options := shell("cat; echo third >&3; exit 7")
	options.Stdio = []handles.Stdio{
		handles.CreatePipe(stdin, handles.ChildReads), handles.InheritFile(file), {}, handles.InheritStream(childs),
	}
	child, wait := spawn(t, loop, options)
	assert.False(t, stdin.IsReadable())
	must(stdin.Write([]byte("input"), nil))
	must(stdin.Shutdown(nil))
	assert.Equal(t, handles.Exit{Code: 7}, wait())
	assert.Equal(t, "input", string(must(os.ReadFile(path))))
	read(t, ours).expect(t, loop, "third\n")
	assert.ErrorIs(t, child.Kill(syscall.Signal(0)), libuv.ESRCH)
}

func TestChildrenGetTheOriginalFileLimit(t *testing.T) {
	if !testkit.InChild(t) {
		child := testkit.Child(t)
		child.Path, child.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -Sn 200 && exec "$@"`, "sh"}, child.Args...)
		testkit.Pass(t, child)
		return
	}
	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	require.Greater(t, limit.Cur, uint64(300), "Go should have raised it")
	loop := testkit.NewLoop(t)
	assert.Equal(t, "200\n", output(t, loop, shell("ulimit -Sn")))
	limit.Cur = 300
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit))
	assert.Equal(t, "300\n", output(t, loop, shell("ulimit -Sn")))
}

func TestForkingLeavesALargeHeapIntact(t *testing.T) {
	heap := strings.Repeat("x", 128<<20)
	assert.Equal(t, "ok\n", output(t, testkit.NewLoop(t), shell("echo ok")))
	runtime.GC()
	assert.Equal(t, len(heap), strings.Count(heap, "x"))
}

func TestManyLoopsSpawnBesideExecNotifyAndTheProfiler(t *testing.T) {
	testkit.NoLeaks(t)
	notified := make(chan os.Signal, 1)
	signal.Notify(notified, syscall.SIGCHLD)
	defer signal.Stop(notified)
	if pprof.StartCPUProfile(io.Discard) == nil { // unless go test is profiling
		defer pprof.StopCPUProfile()
	}
	var group sync.WaitGroup
	for owner := range 10 {
		group.Go(func() {
			loop, reported := must(libuv.NewLoop()), 0
			for i := range 50 {
				var child *handles.Process
				code := (50*owner + i) % 256
				child = must(handles.Spawn(loop, shell(fmt.Sprint("exit ", code)), func(exit handles.Exit) {
					reported++
					assert.Equal(t, handles.Exit{Code: code}, exit)
					assert.NoError(t, child.Close(nil))
				}))
			}
			assert.False(t, must(loop.Run(libuv.RunDefault)))
			assert.Equal(t, 50, reported)
			assert.NoError(t, loop.Close())
		})
	}
	for range 50 {
		assert.EqualError(t, exec.CommandContext(t.Context(), "sh", "-c", "exit 3").Run(), "exit status 3")
	}
	group.Wait()
	assert.Equal(t, syscall.SIGCHLD, <-notified)
	assertNoChildren(t)
}

func TestAFailedSpawnLeavesNothing(t *testing.T) {
	// A search that meets an unreadable directory ends in EACCES, not ENOENT.
	t.Setenv("PATH", "/usr/bin:/bin")
	loop, other := testkit.NewLoop(t), testkit.NewLoop(t)
	open, _ := socketPair(t, loop, false)
	fresh := must(handles.NewPipe(loop, false))
	stdio := func(all ...handles.Stdio) handles.ProcessOptions {
		return handles.ProcessOptions{File: "true", Stdio: all}
	}
	for i, c := range []struct {
		options handles.ProcessOptions
		want    string
	}{
		{handles.ProcessOptions{File: "no-such-program"}, "uv_spawn no-such-program: no such file"},
		{handles.ProcessOptions{}, "ENOENT"},
		{handles.ProcessOptions{File: "true", Dir: "/no/such/dir"}, "ENOENT"},
		{handles.ProcessOptions{File: "true\x00false"}, "NUL"},
		{handles.ProcessOptions{File: "true", Args: []string{"a\x00"}}, "NUL"},
		{handles.ProcessOptions{File: "true", Env: []string{"A=\x00"}}, "NUL"},
		{handles.ProcessOptions{File: "true", Flags: 1 << 12}, "unknown flags"},
		{handles.ProcessOptions{File: "true", UID: new(-1)}, "out of range"},
		{stdio(handles.CreatePipe(fresh, 2)), "unknown flags"},
		{stdio(handles.CreatePipe(open, 0)), "must be new"},
		{stdio(handles.CreatePipe(fresh, 0), handles.CreatePipe(fresh, 0)), "given once"},
		{stdio(handles.CreatePipe(nil, 0)), "nil handle"},
		{stdio(handles.CreatePipe(must(handles.NewPipe(other, false)), 0)), "another loop"},
		{stdio(handles.InheritStream(fresh)), "EINVAL"},
		{stdio(handles.InheritFile(nil)), "nil file"},
	} {
		child, err := handles.Spawn(loop, c.options, func(handles.Exit) { t.Error("exited") })
		assert.Nil(t, child, "case %d", i)
		assert.ErrorContains(t, err, c.want, "case %d", i)
	}
	assert.False(t, must(loop.Run(libuv.RunNoWait)))
	assertNoChildren(t)

	empty := must(libuv.NewLoop())
	assert.ErrorIs(t, testkit.ErrorOf(handles.Spawn(empty, handles.ProcessOptions{File: "no-such-program"}, func(handles.Exit) {})), fs.ErrNotExist)
	assert.NoError(t, empty.Close())

	_, err := handles.Spawn(loop, handles.ProcessOptions{File: "true", Flags: handles.ProcessExactFileName}, func(handles.Exit) {})
	testkit.Since(t, 48, err)
	testkit.Run(t, loop)
}

package uvfs_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvio"
)

// startEverything leaves operations in every state, some of which never finish.
func startEverything(l *uv.Loop) {
	l.OnExit(func(error) { uvfs.Open(l, "large") })
	uvfs.ReadFile(l, "no-writer")
	uvfs.WriteFile(l, "no-reader", []byte("x"), 0)
	uvfs.WriteStream(l, "no-reader", 0).End()
	uv.AllSettled(l, uvfs.ReadFile(l, "/dev/zero"))
	uvio.Pipe(uvfs.WriteStream(l, "/dev/null", 0), uvfs.ReadStream(l, "/dev/zero"))
	testkit.Must(uvfs.WatchTree(l, ".", func(uvfs.Event) {}))
	testkit.Task(l, func(tk *uv.Task) {
		await(tk, uvfs.Open(l, "stuck"))
		f := await(tk, uvfs.Create(l, "stuck"))
		defer f.Close()
		await(tk, f.Write(make([]byte, 2<<20)))
	})
	for i := range 8 {
		testkit.Task(l, func(tk *uv.Task) {
			for {
				f := await(tk, uvfs.Open(l, "large"))
				f.ReadAt(make([]byte, 1<<10), 0)
				if f.Stat(); i%2 == 0 {
					await(tk, uvfs.ReadFile(l, "large"))
				}
				await(tk, f.Close())
			}
		})
	}
}

func TestALoopEndsAtAnyMomentAndLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	put("large", string(noise(300<<10)))
	for _, name := range []string{"no-writer", "no-reader", "stuck"} {
		mkfifo(name)
	}
	for way, end := range map[string]func(*uv.Loop){
		"stop":   (*uv.Loop).Stop,
		"panic":  func(*uv.Loop) { panic("on purpose") },
		"Goexit": func(*uv.Loop) { runtime.Goexit() },
	} {
		for _, delay := range []time.Duration{0, 1, 2, 3, 5, 15} {
			t.Run(fmt.Sprint(way, "/", int(delay)), func(t *testing.T) {
				testkit.NoLeaks(t)
				testkit.Elsewhere(func() {
					err := uv.Run(func(l *uv.Loop) {
						if startEverything(l); delay == 0 {
							end(l)
						}
						l.SetTimeout(delay*time.Millisecond, func() { end(l) })
					})
					if way == "stop" {
						assert.NoError(t, err)
					} else {
						assert.ErrorContains(t, err, "on purpose")
					}
				})
			})
		}
	}
}

func TestOpenFilesAndIdleStreamsDoNotKeepALoopAlive(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		mkfifo("fifo")
		await(tk, uvfs.Create(l, "a")).Write([]byte("not awaited"))
		uvfs.ReadStream(l, "a")
		uvfs.WriteStream(l, "b", 0o600)
		waiting := uvfs.ReadStream(l, "fifo")
		waiting.Resume()
		waiting.Unref()
	})
	assert.Equal(t, "not awaited", get("a"))
}

func TestMisuse(t *testing.T) {
	l := testkit.StartLoop(t)
	f := testkit.On(l, func(tk *uv.Task) *uvfs.File { return await(tk, uvfs.Open(l, ".")) })
	for i, call := range []func(){
		func() { uvfs.Stat(l, ".") },
		func() { uvfs.ReadFile(l, ".") },
		func() { uvfs.ReadDir(l, ".") },
		func() { uvfs.RemoveAll(l, "missing") },
		func() { uvfs.CreateTemp(l, "", "/") },
		func() { uvfs.ReadStream(l, ".") },
		func() { f.Read(nil) },
		func() { f.Sync() },
		func() { f.Close() },
		func() { testkit.Must(uvfs.Watch(l, ".", func(uvfs.Event) {})) },
	} {
		err := testkit.PanicOf(call)
		require.ErrorIs(t, err, uv.ErrWrongGoroutine, i)
		assert.ErrorContains(t, err, "uvfs.", i)
	}
	var none *uvfs.File
	assert.ErrorContains(t, testkit.PanicOf(func() { none.Close() }), "zero value")
	assert.ErrorContains(t, testkit.PanicOf(func() { uvfs.Stat(nil, ".") }), "nil loop")
	assert.ErrorContains(t, none.Blocking().Close(), "zero value")
	l.Stop()
	require.NoError(t, l.Wait())
	assert.ErrorIs(t, testkit.ErrorOf(f.Blocking().Read(nil)), uv.ErrStopped)
}

func TestAnExitHookThatPanicsLeavesNoFileOpen(t *testing.T) {
	testkit.NoLeaks(t)
	assert.ErrorContains(t, uv.Run(func(l *uv.Loop) {
		l.OnExit(func(error) { panic("on purpose") })
		uvfs.Open(l, t.TempDir())
	}), "on purpose")
}

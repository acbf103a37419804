package uvfs_test

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvio"
)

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

func TestEveryWayOutFinishesAcceptedWrites(t *testing.T) {
	for way, end := range map[string]func(l *uv.Loop, cancel func()){
		"Stop":    func(l *uv.Loop, _ func()) { l.Stop() },
		"context": func(l *uv.Loop, cancel func()) { cancel(); <-l.Context().Done() },
		"panic":   func(*uv.Loop, func()) { panic("on purpose") },
		"Goexit":  func(*uv.Loop, func()) { runtime.Goexit() },
	} {
		t.Run(way, func(t *testing.T) {
			t.Chdir(t.TempDir())
			testkit.NoLeaks(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			data := testkit.Noise(100 << 10)
			testkit.Elsewhere(func() {
				err := uv.Run(func(l *uv.Loop) {
					testkit.Task(l, func(tk *uv.Task) {
						f, unwound := await(tk, uvfs.Create(l, "file")), create(tk, "deferred")
						l.OnExit(func(error) { uvfs.WriteFile(l, "hook", data, 0o600) })
						l.SetImmediate(func() {
							l.AddCleanup(testkit.BlockPool(t, l.Raw()))
							writeInEveryWay(l, f, data)
							end(l, cancel)
						})
						defer unwound.Write(data[10:])
						defer func() { testkit.Must(unwound.Blocking().Write(data[:10])) }()
						await(tk, testkit.Never(l))
					})
				}, uv.WithContext(ctx))
				assert.False(t, errors.As(err, new(*fs.PathError)), err)
			})
			for _, name := range []string{"whole", "appended", "file", "stream", "ended", "closed", "hook", "deferred"} {
				assert.True(t, string(data) == get(name), name)
			}
		})
	}
}

func writeInEveryWay(l *uv.Loop, f *uvfs.File, data []byte) {
	uvfs.WriteFile(l, "whole", data, 0o600)
	f.Write([]byte("to be replaced"))
	f.ReadAt(make([]byte, 1), 0)
	f.Truncate(0)
	f.WriteAt(data[:20], 0)
	f.Read(make([]byte, 6)) // which moves the position to 20
	f.Write(data[20:])
	stream, ended, closed := uvfs.WriteStream(l, "stream", 0o600), uvfs.AppendStream(l, "ended", 0o600), uvfs.WriteStream(l, "closed", 0o600)
	for piece := range slices.Chunk(data, 10<<10) {
		for _, s := range []uvio.Writable{stream, ended, closed} {
			testkit.Must(s.Send(piece))
		}
	}
	ended.End()
	closed.Close()
	uvfs.AppendFile(l, "appended", data, 0o600)
}

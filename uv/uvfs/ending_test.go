package uvfs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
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

package uv_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

func TestCheckSaysWhyACallerMayNotUseTheLoop(t *testing.T) {
	var ended, none *uv.Loop
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		ended = l
		assert.NoError(t, l.Check("op"))
		assert.True(t, l.IsCurrent() && !l.Stopped())
		testkit.Elsewhere(func() {
			assert.ErrorIs(t, l.Check("op"), uv.ErrWrongGoroutine)
			assert.False(t, l.IsCurrent())
		})
	})
	assert.ErrorIs(t, ended.Check("op"), uv.ErrStopped)
	assert.True(t, ended.Stopped())
	assert.ErrorContains(t, none.Check("op"), "op: a nil loop")
}

func TestEachLoopHasItsOwnSharedValue(t *testing.T) {
	type counter int
	for range 2 {
		testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
			*uv.Shared[counter](l)++
			assert.Equal(t, counter(1), *uv.Shared[counter](l))
			assert.Zero(t, *uv.Shared[int](l))
		})
	}
}

func TestCleanUpsSurvivePanicsAndCanFailTheRun(t *testing.T) {
	var tr trace
	errDisk := errors.New("the disk is full")
	var loop *uv.Loop
	err := run(t, func(l *uv.Loop) {
		loop = l
		l.AddCleanup(explode)
		l.AddCleanup(tr.note("cancelled"))()
		l.AddCleanup(func() {
			tr.add("last")
			l.Fail(errDisk)
		})
		l.OnExit(func(error) { tr.add("hook"); explode() })
	})
	assert.Equal(t, trace{"hook", "last"}, tr)
	require.ErrorIs(t, err, errBoom)
	require.ErrorIs(t, err, errDisk)
	loop.Fail(errors.New("too late"))
	assert.Equal(t, err, loop.Wait())
}

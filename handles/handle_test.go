package handles_test

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

type watcher interface {
	libuv.Handle
	Start(func()) error
	Stop() error
}

func watchers(loop *libuv.Loop) map[string]watcher {
	return map[string]watcher{
		"idle":    must(handles.NewIdle(loop)),
		"prepare": must(handles.NewPrepare(loop)),
		"check":   must(handles.NewCheck(loop)),
	}
}

// A trace records the callbacks that ran.
type trace []string

func (tr *trace) note(event string) func() { return func() { *tr = append(*tr, event) } }

func TestWatcherLifeCycle(t *testing.T) {
	loop := testkit.NewLoop(t)
	for name, w := range watchers(loop) {
		var got trace
		assert.Same(t, loop, w.Loop())
		require.NoError(t, w.Start(got.note("first")))
		require.NoError(t, w.Start(got.note("second")))
		require.NoError(t, w.Start(nil), "an active one ignores the callback")
		assert.True(t, w.IsActive(), name)
		must(loop.Run(libuv.RunNoWait))
		require.NoError(t, w.Unref())
		assert.False(t, w.HasRef() || loop.Alive(), name)
		require.NoError(t, w.Ref())
		assert.True(t, w.HasRef() && loop.Alive(), name)
		require.NoError(t, w.Stop())
		assert.False(t, w.IsActive() || w.IsClosing(), name)

		require.NoError(t, w.Close(got.note("closed")))
		for _, want := range []error{nil, libuv.ErrClosed} { // while closing, and once closed
			assert.True(t, w.IsClosing(), name)
			assert.False(t, w.IsActive(), name)
			assert.ErrorIs(t, w.Close(got.note("twice")), libuv.ErrClosed, name)
			assert.ErrorIs(t, w.Start(got.note("late")), libuv.ErrClosed, name)
			for _, err := range []error{w.Stop(), w.Ref(), w.Unref()} {
				assert.ErrorIs(t, err, want, name)
			}
			testkit.Run(t, loop)
		}
		assert.Equal(t, trace{"first", "closed"}, got, name)
	}
}

func TestZeroAndCopiedHandlesAreRefused(t *testing.T) {
	loop := testkit.NewLoop(t)
	copied := *must(handles.NewTimer(loop))
	for _, timer := range []*handles.Timer{{}, &copied} {
		assert.ErrorContains(t, timer.Start(0, 0, func() {}), "zero or copied")
		assert.ErrorContains(t, timer.Close(nil), "zero or copied")
	}
	assert.ErrorIs(t, new(handles.Async).Send(), libuv.ErrClosed)
}

func TestACallbackAllocatesNothing(t *testing.T) {
	loop := testkit.NewLoop(t)
	calls := 0
	require.NoError(t, must(handles.NewIdle(loop)).Start(func() { calls++ }))
	assert.Zero(t, testing.AllocsPerRun(100, func() { must(loop.Run(libuv.RunNoWait)) }))
	assert.Equal(t, 101, calls)
}

func TestAsyncSendRacesWithClose(t *testing.T) {
	loop := testkit.NewLoop(t)
	for range 50 {
		var async *handles.Async
		async = must(handles.NewAsync(loop, func() { assert.NoError(t, async.Close(nil)) }))
		var senders sync.WaitGroup
		for range 3 {
			senders.Go(func() {
				for async.Send() == nil {
					time.Sleep(time.Microsecond)
				}
			})
		}
		testkit.Run(t, loop)
		senders.Wait()
		assert.ErrorIs(t, async.Send(), libuv.ErrClosed)
	}
}

func TestTimersFireByDeadlineThenByStart(t *testing.T) {
	loop := testkit.NewLoop(t)
	var got trace
	for i, ms := range []time.Duration{3, 1, 3, 0} {
		require.NoError(t, must(handles.NewTimer(loop)).Start(ms*time.Millisecond, 0, got.note("abcd"[i:i+1])))
	}
	testkit.Run(t, loop)
	assert.Equal(t, trace{"d", "b", "a", "c"}, got)
}

func TestTimerRepeatAndAgain(t *testing.T) {
	loop := testkit.NewLoop(t)
	timer, runs := must(handles.NewTimer(loop)), 0
	assert.ErrorIs(t, timer.Again(), libuv.EINVAL)
	require.NoError(t, timer.Start(time.Hour, 500*time.Microsecond, func() {
		runs++
		if runs == 3 {
			assert.NoError(t, timer.SetRepeat(0))
		}
	}))
	assert.Equal(t, time.Hour, timer.DueIn())
	assert.Equal(t, time.Millisecond, timer.Repeat(), "rounded up, or it would not repeat")
	require.NoError(t, timer.Again())
	assert.Equal(t, time.Millisecond, timer.DueIn())
	testkit.Run(t, loop)
	assert.Equal(t, 4, runs, "the fourth was armed before the third callback")

	assert.ErrorIs(t, timer.Start(-1, 0, func() {}), libuv.EINVAL)
	assert.ErrorIs(t, timer.SetRepeat(-1), libuv.EINVAL)
	require.NoError(t, timer.Start(1<<63-1, 0, func() {}))
	assert.Greater(t, timer.DueIn(), 290*365*24*time.Hour)
}

func TestTimersRestartedAtZeroDoNotStarveTheLoop(t *testing.T) {
	loop := testkit.NewLoop(t)
	var got trace
	for _, name := range []string{"a", "b"} {
		timer := must(handles.NewTimer(loop))
		var restart func()
		restart = func() {
			got.note(name)()
			assert.NoError(t, timer.Start(0, 0, restart))
			assert.True(t, timer.IsActive())
			assert.Zero(t, timer.DueIn())
			if len(got) > 6 {
				assert.NoError(t, timer.Stop())
			}
		}
		require.NoError(t, timer.Start(0, 0, restart))
	}
	check := must(handles.NewCheck(loop))
	require.NoError(t, check.Start(got.note("check")))
	require.NoError(t, check.Unref())
	testkit.Run(t, loop)
	want := slices.Repeat(trace{"a", "b", "check"}, 3)[:8]
	assert.Equal(t, want, got[:8])
}

func TestALoopClosesAfterStoppingWithATimerRestartedAtZero(t *testing.T) {
	loop := testkit.NewLoop(t)
	timer := must(handles.NewTimer(loop))
	var restart func()
	restart = func() { assert.NoError(t, timer.Start(0, 0, restart)) }
	restart()
	must(loop.Run(libuv.RunOnce))
	visible := 0
	require.NoError(t, loop.Walk(func(libuv.Handle) { visible++ }))
	assert.Equal(t, 1, visible)
	require.NoError(t, timer.Close(nil))
	testkit.Run(t, loop)
	assert.NoError(t, loop.Close())
}

package libuv_test

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func after(t *testing.T, loop *libuv.Loop, d time.Duration, fn func()) *handles.Timer {
	timer := testkit.Must(handles.NewTimer(loop))
	require.NoError(t, timer.Start(d, 0, fn))
	return timer
}

func TestRunModes(t *testing.T) {
	loop := testkit.NewLoop(t)
	distant := after(t, loop, time.Hour, func() { t.Error("an hour has not passed") })
	assert.True(t, testkit.Must(loop.Run(libuv.RunNoWait)))

	start, fired := loop.Now(), false
	after(t, loop, 5*time.Millisecond, func() { fired = true })
	for !fired {
		assert.True(t, testkit.Must(loop.Run(libuv.RunOnce)))
	}
	assert.GreaterOrEqual(t, loop.Now()-start, 5*time.Millisecond)

	assert.True(t, loop.Alive())
	require.NoError(t, distant.Unref())
	assert.False(t, loop.Alive())
	assert.False(t, testkit.Run(t, loop))

	_, err := loop.Run(7)
	assert.ErrorIs(t, err, libuv.EINVAL)
}

func TestStopEndsTheRunAfterTheTurn(t *testing.T) {
	loop := testkit.NewLoop(t)
	var trace []string
	require.NoError(t, testkit.Must(handles.NewIdle(loop)).Start(func() {
		trace = append(trace, "idle")
		assert.NoError(t, loop.Stop())
	}))
	require.NoError(t, testkit.Must(handles.NewCheck(loop)).Start(func() { trace = append(trace, "check") }))
	assert.True(t, testkit.Run(t, loop))
	assert.Equal(t, []string{"idle", "check"}, trace)
}

func TestNowStandsStillUntilUpdated(t *testing.T) {
	loop := testkit.NewLoop(t)
	before := loop.Now()
	time.Sleep(5 * time.Millisecond)
	assert.Equal(t, before, loop.Now())
	require.NoError(t, loop.UpdateTime())
	assert.Greater(t, loop.Now(), before)
	assert.GreaterOrEqual(t, libuv.Hrtime(), loop.Now())
}

func TestWalkVisitsOldestFirst(t *testing.T) {
	loop := testkit.NewLoop(t)
	all := []libuv.Handle{
		testkit.Must(handles.NewTimer(loop)), testkit.Must(handles.NewIdle(loop)), testkit.Must(handles.NewCheck(loop)),
	}
	require.NoError(t, all[1].Close(nil))
	var seen []libuv.Handle
	require.NoError(t, loop.Walk(func(h libuv.Handle) {
		seen = append(seen, h)
		testkit.Must(handles.NewPrepare(loop))
	}))
	assert.Equal(t, all, seen)
	assert.ErrorIs(t, loop.Walk(nil), libuv.ErrNilCallback)
}

func TestCloseRefusesLiveHandles(t *testing.T) {
	loop := testkit.NewLoop(t)
	timer := testkit.Must(handles.NewTimer(loop))
	assert.ErrorIs(t, loop.Close(), libuv.EBUSY)
	require.NoError(t, timer.Close(func() { assert.ErrorIs(t, loop.Close(), libuv.EBUSY) }))
	assert.ErrorIs(t, loop.Close(), libuv.EBUSY)
	testkit.Run(t, loop)
	assert.NoError(t, loop.Close())
}

func TestAClosedOrZeroLoopRefusesEverything(t *testing.T) {
	closed := testkit.NewLoop(t)
	require.NoError(t, closed.Close())
	for _, loop := range []*libuv.Loop{closed, {}} {
		_, runErr := loop.Run(libuv.RunDefault)
		timer, timerErr := handles.NewTimer(loop)
		for _, err := range []error{
			runErr, timerErr, loop.Close(), loop.Stop(), loop.UpdateTime(), loop.Walk(func(libuv.Handle) {}),
		} {
			assert.ErrorIs(t, err, libuv.ErrClosed)
		}
		assert.Nil(t, timer)
		assert.False(t, loop.Alive())
		assert.Zero(t, loop.Now())
	}
	_, err := handles.NewTimer(nil)
	assert.EqualError(t, err, "uv_timer_init: nil loop")
}

func TestNestedRunIsRefused(t *testing.T) {
	loop, other := testkit.NewLoop(t), testkit.NewLoop(t)
	var errs [2]error
	after(t, loop, 0, func() {
		_, errs[0] = loop.Run(libuv.RunNoWait)
		_, errs[1] = other.Run(libuv.RunNoWait)
	})
	testkit.Run(t, loop)
	assert.ErrorIs(t, errs[0], libuv.ErrRunning)
	assert.ErrorIs(t, errs[1], libuv.ErrRunning)
}

func TestARunningLoopRefusesOtherGoroutines(t *testing.T) {
	loop := testkit.NewLoop(t)
	var errs []error
	var timer *handles.Timer
	timer = after(t, loop, 0, func() {
		testkit.Elsewhere(func() {
			_, runErr := loop.Run(libuv.RunNoWait)
			_, newErr := handles.NewIdle(loop)
			errs = []error{
				runErr, newErr, loop.Stop(), loop.Close(), timer.Stop(), timer.Close(nil), timer.Unref(),
				testkit.PanicOf(func() { loop.Alive() }), testkit.PanicOf(func() { timer.IsActive() }),
			}
		})
	})
	testkit.Run(t, loop)
	require.NotEmpty(t, errs)
	for _, err := range errs {
		assert.ErrorIs(t, err, libuv.ErrWrongGoroutine)
		assert.ErrorContains(t, err, "Post")
	}
}

func TestGoroutinesThatShareALoopCannotCorruptIt(t *testing.T) {
	loop := testkit.NewLoop(t)
	made, closed := make([]int, 4), 0
	var group sync.WaitGroup
	for i := range made {
		group.Go(func() {
			for range 500 {
				if timer, err := handles.NewTimer(loop); err == nil {
					made[i]++
					for timer.Close(func() { closed++ }) != nil {
						time.Sleep(time.Microsecond)
					}
				}
				if _, err := loop.Run(libuv.RunNoWait); err != nil {
					assert.ErrorIs(t, err, libuv.ErrWrongGoroutine)
				}
			}
		})
	}
	group.Wait()
	testkit.Run(t, loop)
	assert.Equal(t, made[0]+made[1]+made[2]+made[3], closed)
}

func TestWhereTimersFallInASingleTurn(t *testing.T) {
	loop := testkit.NewLoop(t)
	var trace []string
	after(t, loop, 0, func() { trace = append(trace, "timers") })
	require.NoError(t, testkit.Must(handles.NewCheck(loop)).Start(func() { trace = append(trace, "check") }))
	testkit.Must(loop.Run(libuv.RunNoWait))
	if libuv.Version().AtLeast(1, 45) {
		assert.Equal(t, []string{"check", "timers"}, trace)
	} else {
		assert.Equal(t, []string{"timers", "check"}, trace)
	}
}

func TestDefaultLoop(t *testing.T) {
	testkit.NoLeaks(t)
	for range 2 {
		loop, fired := testkit.Must(libuv.DefaultLoop()), false
		assert.Same(t, loop, testkit.Must(libuv.DefaultLoop()))
		require.NoError(t, testkit.Must(handles.NewIdle(loop)).Close(func() { fired = true }))
		testkit.Run(t, loop)
		assert.True(t, fired)
		require.NoError(t, loop.Close())
	}
}

func TestOptionsAndMetrics(t *testing.T) {
	loop := testkit.NewLoop(t)
	require.NoError(t, loop.Configure(libuv.MeasureIdleTime))
	assert.ErrorIs(t, loop.Configure(libuv.BlockProfilingSignal), testkit.ByPlatform(nil, errors.ErrUnsupported))
	if runtime.GOOS == "linux" {
		testkit.Since(t, 49, loop.Configure(libuv.UseIOUringSQPoll))
	}
	assert.ErrorIs(t, loop.Configure(99), libuv.ENOSYS)

	assert.Zero(t, loop.IdleTime())
	for loop.IdleTime() == 0 { // on a busy machine, a timer can be due before the poll
		after(t, loop, 2*time.Millisecond, func() {})
		testkit.Run(t, loop)
	}
	if metrics, err := loop.Metrics(); testkit.Since(t, 45, err) {
		assert.Positive(t, metrics.Turns)
	}
}

func TestPrintingHandles(t *testing.T) {
	loop := testkit.NewLoop(t)
	assert.Equal(t, "timer", after(t, loop, time.Hour, func() {}).Type().String())
	assert.Equal(t, "unknown", libuv.UnknownHandle.String())
	testkit.Must(handles.NewIdle(loop))
	var all, active strings.Builder
	require.NoError(t, loop.PrintAllHandles(&all))
	require.NoError(t, loop.PrintActiveHandles(&active))
	assert.Regexp(t, `(?s)\[RA-\] timer.*\[R--\] idle`, all.String())
	assert.Contains(t, active.String(), "timer")
	assert.NotContains(t, active.String(), "idle")
	assert.ErrorIs(t, loop.PrintAllHandles(nil), libuv.EINVAL)
}

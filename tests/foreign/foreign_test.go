package foreign_test

import (
	"errors"
	"fmt"
	"net"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/tests/foreign"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/monitor"
)

func assertFree(t *testing.T, port int) {
	t.Helper()
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	require.NoError(t, err)
	assert.NoError(t, listener.Close())
}

func TestWalkShowsOnlyTheHandlesOfGo(t *testing.T) {
	loop := testkit.NewLoop(t)
	first := testkit.Must(handles.NewTimer(loop))
	for range 10 {
		foreign.ImitateIDs(loop.Pointer())
	}
	last := testkit.Must(handles.NewTimer(loop))
	var seen []libuv.Handle
	require.NoError(t, loop.Walk(func(h libuv.Handle) { seen = append(seen, h) }))
	assert.Equal(t, []libuv.Handle{first, last}, seen)
}

func TestALoopClosesOnlyAfterTheHandlesOfC(t *testing.T) {
	loop, closed := testkit.NewLoop(t), false
	foreign.CloseInTurn(loop.Pointer(), func() { closed = true })
	assert.ErrorIs(t, loop.Close(), libuv.EBUSY)
	testkit.Run(t, loop)
	assert.True(t, closed)
	require.NoError(t, loop.Close())
	assert.Zero(t, loop.Pointer())
	assert.ErrorIs(t, loop.Callback(func() {}), libuv.ErrClosed)
}

func TestAPanicInACallbackOfCReachesRun(t *testing.T) {
	loop, thrown := testkit.NewLoop(t), errors.New("thrown")
	foreign.QueueWork(loop.Pointer(), func() { assert.NoError(t, loop.Callback(func() { panic(thrown) })) })
	assert.ErrorIs(t, testkit.PanicOf(func() { testkit.Run(t, loop) }), thrown)
}

func TestRunClosesWhatCLeavesAndWaitsForItsRequests(t *testing.T) {
	testkit.NoLeaks(t)
	var port int
	var worked, closed bool
	require.NoError(t, uv.Run(func(l *uv.Loop) {
		loop := l.Raw().Pointer()
		port = foreign.Listen(loop)
		foreign.StartTimer(loop, true, l.Stop)
		l.AddCleanup(func() {
			foreign.QueueWork(loop, func() { worked = true })
			foreign.CloseInTurn(loop, func() { closed = true })
		})
	}))
	assert.True(t, worked && closed)
	assertFree(t, port)
}

func TestARequestOfCStillHasItsHandlesWhenTheLoopEnds(t *testing.T) {
	testkit.NoLeaks(t)
	closed := false
	require.NoError(t, uv.Run(func(l *uv.Loop) {
		foreign.WorkWithHandles(l.Raw().Pointer(), func() { closed = true })
		foreign.StartTimer(l.Raw().Pointer(), true, func() { t.Error("the timer was not stopped") })
		l.Stop()
	}))
	assert.True(t, closed)
}

func TestAGoexitInACallbackOfGoClosesTheHandlesOfC(t *testing.T) {
	testkit.NoLeaks(t)
	leaked := core.LeakedLoops()
	testkit.Elsewhere(func() {
		_ = uv.Run(func(l *uv.Loop) {
			foreign.StartTimer(l.Raw().Pointer(), true, func() {})
			l.SetImmediate(runtime.Goexit)
		})
	})
	assert.Equal(t, leaked, core.LeakedLoops())
}

func TestTheMonitorListsTheHandlesOfC(t *testing.T) {
	testkit.NoLeaks(t)
	require.NoError(t, uv.Run(func(l *uv.Loop) {
		defer l.Stop()
		foreign.Listen(l.Raw().Pointer())
		assert.Equal(t, monitor.Resources{{Kind: "tcp of C", KeepsAlive: true}}, testkit.Must(monitor.Active(t.Context(), l)))
	}))
}

func TestAGoexitInACallbackOfCFreesItsPorts(t *testing.T) {
	if !testkit.Isolated(t) { // the loop is leaked
		return
	}
	var port int
	testkit.Elsewhere(func() {
		_ = uv.Run(func(l *uv.Loop) {
			port = foreign.Listen(l.Raw().Pointer())
			foreign.StartTimer(l.Raw().Pointer(), true, func() { _ = l.Raw().Callback(runtime.Goexit) })
		})
		t.Error("Run returned")
	})
	assertFree(t, port)
}

func TestACallbackOfCHasItsCheckpoint(t *testing.T) {
	testkit.NoLeaks(t)
	var got []string
	note := func(event string) func() { return func() { got = append(got, event) } }
	require.NoError(t, uv.Run(func(l *uv.Loop) {
		foreign.StartTimer(l.Raw().Pointer(), false, func() {
			assert.NoError(t, l.Raw().Callback(func() {
				l.Async(func(task *uv.Task) error {
					_, err := l.Sleep(time.Millisecond).Await(task)
					note("task")()
					return err
				})
				foreign.Call(func() { assert.NoError(t, l.Raw().Callback(func() { l.NextTick(note("tick")) })) })
				note("callback")()
			}))
			note("back in C")()
		})
	}))
	assert.Equal(t, []string{"callback", "tick", "back in C", "task"}, got)
}

func TestTheLoopDoesNotSleepOnWhatABareCallbackOfCScheduled(t *testing.T) {
	testkit.NoLeaks(t)
	require.NoError(t, uv.Run(func(l *uv.Loop) {
		foreign.Listen(l.Raw().Pointer()) // which would keep it asleep
		foreign.StartTimer(l.Raw().Pointer(), false, func() {
			l.NextTick(func() { l.SetTimeout(time.Millisecond, l.Stop) })
		})
	}))
}

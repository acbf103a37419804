package monitor_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/monitor"
)

func run(t *testing.T, main func(*uv.Loop), opts ...uv.Option) {
	t.Helper()
	testkit.NoLeaks(t)
	require.NoError(t, uv.Run(main, opts...))
}

func nothing() {}

func block(d time.Duration) { time.Sleep(d) }

func TestWhere(t *testing.T) {
	var got []string
	run(t, func(l *uv.Loop) {
		note := func() {
			at := monitor.Where(l)
			got = append(got, fmt.Sprint(at.Iteration, " ", at.Phase, " ", at.Queue))
		}
		note()
		l.NextTick(note)
		uv.Rejected[int](l, errors.New("boom"))
		l.OnUnhandledRejection(func(*uv.Rejection) { note() })
		l.SetTimeout(0, note)
		block(2 * time.Millisecond)

		idle := testkit.Must(handles.NewIdle(l.Raw()))
		prepare := testkit.Must(handles.NewPrepare(l.Raw()))
		check := testkit.Must(handles.NewCheck(l.Raw()))
		assert.NoError(t, errors.Join(idle.Start(note), prepare.Start(note), check.Start(note), l.Post(note)))
		l.SetImmediate(func() {
			note()
			l.QueueMicrotask(note)
			assert.NoError(t, errors.Join(idle.Stop(), prepare.Stop(), check.Close(func() { note(); l.NextTick(note) })))
			l.SetTimeout(0, func() { note(); l.SetImmediate(note) })
			block(2 * time.Millisecond)
		})
		l.OnBeforeExit(note)
		l.OnExit(func(error) { note() })
	})
	assert.Equal(t, []string{
		"0 main main", "0 main tick", "0 main rejection", "0 timers timer",
		"1 idle handle", "1 prepare handle", "1 poll post", "1 check handle", "1 check immediate", "1 check microtask",
		"1 close handle", "1 close tick", "1 timers timer",
		"2 check immediate", "2 beforeExit hook", "2 exit hook",
	}, got)
}

func TestWhereInARequestAndATask(t *testing.T) {
	var got []monitor.Position
	run(t, func(l *uv.Loop) {
		done, resolver := uv.WithResolvers[int](l)
		testkit.Must(reqs.QueueWork(l.Raw(), nothing, func(error) {
			got = append(got, monitor.Where(l))
			resolver.Resolve(0)
		}))
		uv.Async(l, func(tk *uv.Task) (int, error) {
			defer func() { got = append(got, monitor.Where(l)) }()
			return done.Await(tk)
		})
	})
	require.Len(t, got, 2)
	assert.Equal(t, monitor.Position{Iteration: got[0].Iteration, Phase: monitor.PollPhase, Queue: monitor.RequestQueue}, got[0])
	assert.Equal(t, fmt.Sprintf("iteration %d, poll phase, microtask queue", got[0].Iteration), got[1].String())
}

func TestWhereBelongsToTheLoop(t *testing.T) {
	l := testkit.StartLoop(t)
	assert.ErrorIs(t, testkit.PanicOf(func() { monitor.Where(l) }), uv.ErrWrongGoroutine)
	assert.ErrorContains(t, testkit.PanicOf(func() { monitor.Where(nil) }), "monitor.Where: a nil loop")
}

package monitor_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/adapter"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
	"github.com/go-libuv/libuv/uv/monitor"
)

type event struct {
	Ph, Name, Cat string
	Ts, Dur       float64
	Pid, Tid      int
	Args          map[string]any
}

// parseTrace also checks what Perfetto and Chrome need to nest every callback in its
// phase: no two times are the same, and an end is named as its beginning is.
func parseTrace(t *testing.T, trace []byte) (events []event) {
	t.Helper()
	require.NoError(t, json.Unmarshal(trace, &events))
	now := -1.0
	var shape strings.Builder
	var phase event
	for _, e := range events {
		require.Greater(t, e.Ts, now+0.0005)
		require.Positive(t, e.Pid*e.Tid)
		require.NotContains(t, []string{e.Cat, e.Name}, "")
		switch e.Ph {
		case "B":
			phase = e
		case "X":
			require.Positive(t, e.Dur)
		case "E":
			require.Equal(t, []string{phase.Cat, phase.Name}, []string{e.Cat, e.Name})
		}
		now = e.Ts + e.Dur
		shape.WriteString(e.Ph)
	}
	require.Regexp(t, "^M(BX+E)*$", shape.String())
	return events
}

func identity(v int) (int, error) { return v, nil }

func sleeper(tk *uv.Task) (int, error) { return uv.Resolved(tk.Loop(), 0).Await(tk) }

func explode() { panic("boom") }

func TestTraceNamesPhasesAndCallbacks(t *testing.T) {
	var trace bytes.Buffer
	run(t, func(l *uv.Loop) {
		testkit.Must(monitor.Trace(l, &trace))
		l.OnUncaught(func(error) {})
		l.NextTick(nothing)
		uv.Then(uv.Resolved(l, 0), identity)
		uv.Async(l, sleeper)
		uv.Async(l, sleeper)
		l.QueueMicrotask(explode)
		l.SetImmediate(nothing)
		assert.NoError(t, testkit.Must(handles.NewIdle(l.Raw())).Close(nil))
	})
	var got []string
	for _, e := range parseTrace(t, trace.Bytes()) {
		name := e.Name[strings.LastIndex(e.Name, ".")+1:]
		switch {
		case e.Ph == "B":
			got = append(got, fmt.Sprint(name, " ", e.Args["iteration"]))
		case e.Ph == "X" && !strings.HasPrefix(name, "func"): // the immediate that follows a panic
			got = append(got, "  "+e.Cat+" "+name)
		}
		if name == "identity" {
			assert.Contains(t, e.Args["source"], "trace_test.go:")
		}
	}
	assert.Equal(t, []string{
		"main 0", "  main main", "  tick nothing",
		"  microtask identity", "  microtask sleeper", "  microtask sleeper", "  microtask explode",
		"check 1", "  immediate nothing", "close 1", "  handle idle",
		"beforeExit 1", "  hook hook", "exit 1", "  hook hook",
	}, got)
}

func TestTraceLosesNothingAndStopsFromAnywhere(t *testing.T) {
	const links = 5000 // several buffers, and long enough to be packed in blocks
	l := testkit.StartLoop(t)
	var trace bytes.Buffer
	stop := testkit.Must(monitor.Trace(l, &trace))
	testkit.On(l, func(tk *uv.Task) int {
		p := uv.Resolved(l, 0)
		for range links {
			p = uv.Then(p, identity)
		}
		return testkit.Must(p.Await(tk))
	})
	require.NoError(t, stop())
	require.NoError(t, stop())
	active(l)
	parseTrace(t, trace.Bytes())
	assert.Equal(t, links, strings.Count(trace.String(), ".identity"))
}

type writerFunc func() error

func (fn writerFunc) Write([]byte) (int, error) { return 0, fn() }

func TestTraceReturnsItsWritersFailure(t *testing.T) {
	errFull := errors.New("full")
	for _, fail := range []writerFunc{func() error { return errFull }, func() error { panic(errFull) }} {
		var stop func() error
		run(t, func(l *uv.Loop) {
			stop = testkit.Must(monitor.Trace(l, fail))
			for range 2000 {
				l.SetImmediate(nothing)
			}
		})
		assert.ErrorIs(t, stop(), errFull)
	}
}

func TestTracingKeepsTheOrder(t *testing.T) {
	testkit.NoLeaks(t)
	traced := module.Option(func(l *uv.Loop) error { return testkit.ErrorOf(monitor.Trace(l, io.Discard)) })
	for _, scenario := range slices.DeleteFunc(looptest.Cases(), (*looptest.Scenario).IsCheck) {
		trace, err := scenario.Trace(t.Context(), adapter.Runner(uv.Node11, traced, monitor.TrackOrigins()))
		require.NoError(t, err, scenario.Name)
		if !testkit.OrderDiffers(scenario.Name) {
			assert.Equal(t, scenario.Expect, trace, scenario.Name)
		}
	}
}

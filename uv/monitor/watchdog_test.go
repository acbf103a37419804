package monitor_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/monitor"
)

// A journal is a slog handler that keeps each record as one map.
type journal struct {
	slog.Handler
	mu      sync.Mutex
	records []map[string]string
}

func (*journal) Enabled(context.Context, slog.Level) bool { return true }

func (j *journal) Handle(_ context.Context, r slog.Record) error {
	record := map[string]string{"msg": r.Message}
	for attribute := range r.Attrs {
		record[attribute.Key] = attribute.Value.String()
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.records = append(j.records, record)
	return nil
}

// find returns the records whose key has text in it. A loaded machine adds others.
func (j *journal) find(key, text string) []map[string]string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(j.records), func(r map[string]string) bool { return !strings.Contains(r[key], text) })
}

// culprit blocks for 50 ms, and then until it is caught.
func (j *journal) culprit() {
	block(50 * time.Millisecond)
	for start := time.Now(); len(j.find("stack", "culprit")) == 0 && time.Since(start) < patience; {
		block(time.Millisecond)
	}
}

func TestA50msBlockShowsEverywhere(t *testing.T) {
	var log journal
	var trace bytes.Buffer
	var meter *monitor.Meter
	var created int
	run(t, func(l *uv.Loop) {
		meter = testkit.Must(monitor.Measure(l, time.Millisecond))
		testkit.Must(monitor.Watch(l, 20*time.Millisecond, slog.New(&log)))
		testkit.Must(monitor.Trace(l, &trace))
		created = line() + 1
		l.SetTimeout(5*time.Millisecond, log.culprit)
	}, monitor.TrackOrigins())

	assert.GreaterOrEqual(t, meter.Stats().Delay.Max(), 49*time.Millisecond)

	reports := log.find("callback", "culprit")
	require.Len(t, reports, 1)
	assert.Subset(t, reports[0], map[string]string{"msg": "uv: a callback blocks the loop", "phase": "timers", "queue": "timer"})
	assert.Contains(t, reports[0]["stack"], "(*journal).culprit")
	assert.Contains(t, reports[0]["origin"], fmt.Sprint("watchdog_test.go:", created))

	events := parseTrace(t, trace.Bytes())
	i := slices.IndexFunc(events, func(e event) bool { return strings.HasSuffix(e.Name, "culprit") })
	require.Positive(t, i)
	assert.GreaterOrEqual(t, events[i].Dur, 50_000.0)
	assert.Equal(t, reports[0]["origin"], events[i].Args["origin"])
}

func TestWatchdogFindsTheStackInEachQueue(t *testing.T) {
	for queue, schedule := range map[string]func(*uv.Loop, func()){
		"main":      func(l *uv.Loop, fn func()) { testkit.Task(l, func(*uv.Task) { fn() }) },
		"tick":      (*uv.Loop).NextTick,
		"immediate": func(l *uv.Loop, fn func()) { l.SetImmediate(fn) },
		"post":      func(l *uv.Loop, fn func()) { _ = l.Post(fn) },
		"hook":      func(l *uv.Loop, fn func()) { l.OnExit(func(error) { fn() }) },
		"request": func(l *uv.Loop, fn func()) {
			testkit.Must(reqs.Stat(".").Start(l.Raw(), func(fs.FileInfo, error) { fn() }))
		},
		"microtask": func(l *uv.Loop, fn func()) {
			testkit.Task(l, func(tk *uv.Task) {
				testkit.Must(l.Sleep(0).Await(tk))
				fn()
			})
		},
	} {
		var log journal
		run(t, func(l *uv.Loop) {
			testkit.Must(monitor.Watch(l, 40*time.Millisecond, slog.New(&log)))
			schedule(l, log.culprit)
		})
		reports := log.find("stack", "culprit")
		require.Len(t, reports, 1, queue)
		assert.Equal(t, queue, reports[0]["queue"])
	}
}

func TestWatchdogReportsStarvation(t *testing.T) {
	for queue, repeat := range map[string]func(*uv.Loop, func()){
		"tick":      (*uv.Loop).NextTick,
		"microtask": func(l *uv.Loop, fn func()) { uv.Resolved(l, 0).Finally(fn) },
	} {
		var log journal
		run(t, func(l *uv.Loop) {
			var again func()
			again = func() {
				block(100 * time.Microsecond)
				if len(log.find("msg", "starve")) == 0 {
					repeat(l, again)
				}
			}
			repeat(l, func() { // attaching in the middle of the queue
				testkit.Must(monitor.Watch(l, 30*time.Millisecond, slog.New(&log)))
				again()
			})
		})
		reports := log.find("msg", "uv: callbacks starve the loop")
		require.Len(t, reports, 1)
		assert.Equal(t, queue, reports[0]["queue"])
		assert.Contains(t, reports[0]["stack"], "TestWatchdogReportsStarvation")
	}
}

func TestWatchdogNamesTheTiniestEndlessTick(t *testing.T) {
	var log journal
	l := testkit.StartLoop(t)
	testkit.Must(monitor.Watch(l, 30*time.Millisecond, slog.New(&log)))
	var again func()
	again = func() { l.NextTick(again) }
	require.NoError(t, l.Post(again))
	require.Eventually(t, func() bool { return len(log.find("msg", "starve")) > 0 }, patience, time.Millisecond)
	assert.Contains(t, log.find("msg", "starve")[0]["stack"], "TestWatchdogNamesTheTiniestEndlessTick.func1")
}

func TestWatchdogIgnoresWaitingAndStops(t *testing.T) {
	var log journal
	l := testkit.StartLoop(t)
	stop := testkit.Must(monitor.Watch(l, 100*time.Millisecond, slog.New(&log)))
	active(l)
	block(150 * time.Millisecond)
	active(l)
	stop()
	stop()
	testkit.On(l, func(*uv.Task) any { block(150 * time.Millisecond); return nil })
	assert.Empty(t, log.records)
}

package monitor_test

import (
	"context"
	"encoding/json"
	"expvar"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/monitor"
)

const patience = time.Minute

func TestMeterTellsWaitingFromWorking(t *testing.T) {
	l := testkit.StartLoop(t)
	meter := testkit.Must(monitor.Measure(l, time.Millisecond))
	require.Eventually(t, func() bool { return meter.Stats().Idle > 10*time.Millisecond }, patience, time.Millisecond)
	assert.Less(t, meter.Stats().Utilization(), 1.0)

	began, gate := make(chan struct{}), make(chan struct{})
	require.NoError(t, l.Post(func() { close(began); <-gate }))
	<-began
	before := meter.Stats()
	block(20 * time.Millisecond)
	during := meter.Stats().Since(before)
	close(gate)
	assert.InDelta(t, 1, during.Utilization(), 0)
	assert.GreaterOrEqual(t, during.Overdue, 19*time.Millisecond)
	assert.Zero(t, during.Delay.Count())

	meter.Stop()
	meter.Stop()
	after := meter.Stats()
	assert.GreaterOrEqual(t, after.Since(before).Delay.Count(), uint64(19), "a sample for each step of the stall")
	assert.Len(t, active(l), 1, "only uv.Start")
	assert.Equal(t, after, meter.Stats())
}

func TestMeterEndsWithItsLoop(t *testing.T) {
	testkit.NoLeaks(t)
	for name, end := range map[string]func(){"return": nothing, "panic": func() { panic("boom") }, "Goexit": runtime.Goexit} {
		var meter *monitor.Meter
		testkit.Elsewhere(func() {
			_ = uv.Run(func(l *uv.Loop) {
				meter = testkit.Must(monitor.Measure(l, time.Millisecond))
				block(5 * time.Millisecond)
				end()
			})
		})
		assert.GreaterOrEqual(t, meter.Stats().Delay.Max(), 4*time.Millisecond, name)
		assert.Equal(t, meter.Stats(), meter.Stats(), name)
		meter.Stop()
	}
}

func TestAZeroLoopIsNotTakenForAStoppedOne(t *testing.T) {
	assert.ErrorContains(t, testkit.ErrorOf(monitor.Active(t.Context(), new(uv.Loop))), "zero value")
}

func TestAZeroMeterHasMeasuredNothing(t *testing.T) {
	var meter monitor.Meter
	meter.Stop()
	assert.Zero(t, meter.Stats().Elapsed)
}

func TestPoolDepthAsExpvar(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		meter := testkit.Must(monitor.Measure(l, time.Second))
		release := testkit.BlockPool(t, l.Raw())
		var queued []*uv.Promise[int]
		for range 3 {
			queued = append(queued, uv.Work(l, func(context.Context) (int, error) { return 0, nil }))
		}
		var published struct {
			Delay       map[string]float64
			Utilization float64
			Pool        monitor.Pool
		}
		testkit.Elsewhere(func() { assert.NoError(t, json.Unmarshal([]byte(expvar.Var(meter).String()), &published)) })
		assert.Equal(t, monitor.Pool{Threads: uv.PoolSize(), Pending: uv.PoolSize() + 3, Queued: 3}, published.Pool)
		assert.Contains(t, published.Delay, "p99")
		assert.InDelta(t, 1, published.Utilization, 0)

		release()
		testkit.Must(uv.All(l, queued...).Await(tk))
		l.OnExit(func(error) { assert.Equal(t, monitor.Pool{Threads: uv.PoolSize()}, meter.Stats().Pool) })
	})
}

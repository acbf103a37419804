package uv_test

import (
	"context"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

func TestAllocations(t *testing.T) {
	nothing, same := func() {}, func(v int) (int, error) { return v, nil }
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		settled, delay := uv.Resolved(l, 0), time.Hour
		var snapshot uv.Snapshot
		new(uv.Local[int]).Run(l, 1, func() { snapshot = l.Snapshot() })
		await := func() { testkit.Must(settled.Await(tk)) }
		for name, budget := range map[string]struct {
			most float64
			call func()
		}{
			"scoped tick": {0, func() { snapshot.Run(func() { l.NextTick(nothing) }) }},
			"tick":        {0, func() { l.NextTick(nothing) }},
			"microtask":   {0, func() { l.QueueMicrotask(nothing); await() }},
			"await":       {0, await},
			"call":        {0, func() { testkit.Must(uv.AwaitCall(tk, func(*uv.Task) (int, error) { return 0, nil })) }},
			"immediate":   {1, func() { l.SetImmediate(nothing) }},
			"then":        {1, func() { uv.Then(settled, same); await() }},
			"timer":       {1, func() { l.SetTimeout(delay, nothing).Stop() }},
			"new delay":   {1, func() { delay += time.Second; l.SetTimeout(delay, nothing).Stop() }},
		} {
			assert.LessOrEqual(t, testing.AllocsPerRun(1000, budget.call), budget.most, name)
		}
	})
}

// A word more would put each in the allocator's next size class.
func TestSizes(t *testing.T) {
	assert.LessOrEqual(t, int(unsafe.Sizeof(uv.Timer{})), 48)
	assert.LessOrEqual(t, int(unsafe.Sizeof(uv.Immediate{})), 24)
	assert.LessOrEqual(t, int(unsafe.Sizeof(uv.Task{})), 32)
	assert.LessOrEqual(t, int(unsafe.Sizeof(core.Object{})), 96)
}

func TestMemoryReturnsAfterABurst(t *testing.T) {
	const burst, allowance = 30_000, 192 << 10
	nothing := func() {}
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		longLived, tail := testkit.Never(l), uv.Resolved(l, 0)
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		var timers []*uv.Timer
		for name, step := range map[string]func(i int){
			"ticks":      func(int) { l.NextTick(nothing) },
			"microtasks": func(int) { l.QueueMicrotask(nothing) },
			"immediates": func(int) { l.SetImmediate(nothing) },
			"posts":      func(int) { assert.NoError(t, l.Post(nothing)) },
			"timers":     func(int) { l.SetTimeout(0, nothing) },
			"delays": func(i int) {
				timers = append(timers, l.SetTimeout(time.Hour+time.Duration(i)*time.Second, nothing))
			},
			"a chain":         func(int) { tail = uv.Then(tail, func(v int) (int, error) { return v, nil }) },
			"lost races":      func(int) { testkit.Must(uv.Race(l, longLived, tail).Await(tk)) },
			"given-up awaits": func(int) { _, _ = longLived.AwaitContext(cancelled, tk) },
			"races at once":   func(int) { uv.Race(l, longLived, uv.Resolved(l, 0)) },
			"converted races": func(int) {
				uv.Race(l, uv.Convert(uv.Convert(longLived, strconv.Itoa), strings.ToUpper), uv.Resolved(l, ""))
			},
			"failed alls":         func(int) { uv.All(l, longLived, uv.Rejected[int](l, errBoom)).OnSettled(func([]int, error) {}) },
			"timeouts that fired": func(int) { longLived.Timeout(0).OnSettled(func(int, error) {}) },
			"cancelled awaits": func(int) {
				ctx, cancel := l.WithTimeout(context.Background(), time.Hour)
				l.QueueMicrotask(cancel)
				_, _ = uv.Convert(longLived, strconv.Itoa).AwaitContext(ctx, tk)
			},
			"stopped watches": func(int) {
				ctx, cancel := context.WithCancel(context.Background())
				l.NextTick(l.OnDone(ctx, func(error) {}))
				l.NextTick(cancel)
			},
			"unreferenced delays": func(i int) {
				timer := l.SetTimeout(time.Hour+time.Duration(i)*time.Second, nothing)
				timer.Unref()
				timer.Stop()
			},
		} {
			before := testkit.LiveHeap()
			for i := range burst {
				step(i)
			}
			for _, timer := range timers {
				timer.Stop()
			}
			timers = nil
			for range 2 { // a whole turn
				testkit.Must(l.Sleep(0).Await(tk))
			}
			assert.Less(t, testkit.LiveHeap()-before, int64(allowance), name)
		}
	})
}

func TestCoroutinesEndAfterABurst(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		before, gate := runtime.NumGoroutine(), l.Sleep(0)
		for range 2000 {
			uv.Async(l, gate.Await)
		}
		testkit.Must(gate.Await(tk))
		assert.LessOrEqual(t, runtime.NumGoroutine()-before, 256+testkit.PassingGoroutines)
	})
}

func TestCoroutinesAreKeptOnlyWhileBurstsRecur(t *testing.T) {
	if testing.Short() {
		t.Skip("waits two seconds for the idle coroutines to end")
	}
	const burst = 2000
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		before := runtime.NumGoroutine()
		idle := func() int { return runtime.NumGoroutine() - before }
		for idle() < burst {
			gate := l.Sleep(0)
			for range burst {
				uv.Async(l, gate.Await)
			}
			testkit.Must(gate.Await(tk))
		}
		for idle() > burst/2 { // while a trickle of tasks goes on
			testkit.Must(uv.Async(l, l.Sleep(10*time.Millisecond).Await).Await(tk))
		}
		assert.LessOrEqual(t, idle(), 256+testkit.PassingGoroutines)
	})
}

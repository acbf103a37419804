package uv_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvtest"
)

func TestStopReportsWhetherItPreventedARun(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for _, pending := range []interface{ Stop() bool }{
			l.SetTimeout(0, explode), l.SetInterval(0, explode), l.SetImmediate(explode),
		} {
			assert.True(t, pending.Stop())
			assert.False(t, pending.Stop())
		}
		var timeout, interval *uv.Timer
		timeout = l.SetTimeout(0, func() { assert.False(t, timeout.Stop()) })
		interval = l.SetInterval(0, func() { assert.True(t, interval.Stop()) })
		fired := l.SetTimeout(0, func() {})
		testkit.Must(l.Sleep(0).Await(tk))
		assert.False(t, fired.Stop())
	})
}

func TestRefUndoesUnref(t *testing.T) {
	type referable interface {
		Ref()
		Unref()
		HasRef() bool
	}
	for name, schedule := range map[string]func(*uv.Loop, func()) referable{
		"timeout":   func(l *uv.Loop, fn func()) referable { return l.SetTimeout(0, fn) },
		"immediate": func(l *uv.Loop, fn func()) referable { return l.SetImmediate(fn) },
	} {
		ran := false
		require.NoError(t, run(t, func(l *uv.Loop) {
			scheduled := schedule(l, func() { ran = true })
			scheduled.Unref()
			scheduled.Unref()
			assert.False(t, scheduled.HasRef() || l.Raw().Alive(), name)
			scheduled.Ref()
			scheduled.Ref()
			assert.True(t, scheduled.HasRef(), name)
		}))
		assert.True(t, ran, name)
	}
}

func TestATimerIsNeverEarlyByAWholeMillisecond(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for _, d := range []time.Duration{2, 5, 20} {
			start := time.Now()
			testkit.Must(l.Sleep(d * time.Millisecond).Await(tk))
			assert.Greater(t, time.Since(start), (d-1)*time.Millisecond)
		}
	})
}

func TestBrowserRule(t *testing.T) {
	var got trace
	require.NoError(t, run(t, func(l *uv.Loop) {
		l.OnUncaught(func(error) { got.add("uncaught") })
		l.SetImmediate(func() {
			l.QueueMicrotask(got.note("microtask"))
			l.NextTick(got.note("tick"))
			explode()
		})
		l.SetImmediate(got.note("next task"))
	}, uv.WithCheckpoints(uv.Browser)))
	assert.Equal(t, trace{"uncaught", "microtask", "tick", "next task"}, got)
}

func TestAnyDelayIsTakenAtItsWord(t *testing.T) {
	const year = 365 * 24 * time.Hour
	uvtest.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for _, d := range []time.Duration{uv.MaxDelay + time.Millisecond, 1 << 32 * time.Millisecond, 200 * year} {
			start := uvtest.Elapsed(l)
			testkit.Must(l.Sleep(d).Timeout(math.MaxInt64).Await(tk))
			assert.Equal(t, d, uvtest.Elapsed(l)-start)
		}
	}, uvtest.VirtualTime())
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		defer l.SetInterval(math.MaxInt64, explode).Stop()
		testkit.Must(l.Sleep(5 * time.Millisecond).Await(tk))
	})
}

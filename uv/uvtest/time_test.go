package uvtest_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvexec"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvnet"
	"github.com/go-libuv/libuv/uv/uvtest"
)

type diary []string

func (d *diary) note(l *uv.Loop, event string) func() {
	return func() { *d = append(*d, fmt.Sprint(event, " ", uvtest.Elapsed(l))) }
}

func anHourOfTimers(t testing.TB) {
	uvtest.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		seconds := 0
		ticker := l.SetInterval(time.Second, func() {
			seconds++
			if uvtest.Elapsed(l) != time.Duration(seconds)*time.Second {
				t.Fatalf("second %d came at %v", seconds, uvtest.Elapsed(l))
			}
		})
		testkit.Must(l.Sleep(time.Hour + time.Millisecond).Await(tk))
		ticker.Stop()
		assert.Equal(t, 3600, seconds)
	}, uvtest.VirtualTime(), uvtest.Timeout(5*time.Minute)) // each turn is slow under an emulator
}

func TestAnHourOfTimers(t *testing.T) {
	testkit.NoLeaks(t)
	anHourOfTimers(t)
}

func BenchmarkAnHourOfTimers(b *testing.B) {
	for b.Loop() {
		anHourOfTimers(b)
	}
}

func TestManualTimeMovesOnlyByHand(t *testing.T) {
	testkit.NoLeaks(t)
	var got diary
	uvtest.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		l.SetTimeout(time.Millisecond, got.note(l, "first"))
		l.SetTimeout(time.Minute, func() {
			got.note(l, "outer")()
			l.SetTimeout(time.Minute, func() { l.SetImmediate(got.note(l, "inner")) })
		})
		late := l.SetTimeout(time.Hour, got.note(l, "late"))
		testkit.Must(uv.Go(l, func(context.Context) (int, error) { time.Sleep(10 * time.Millisecond); return 0, nil }).Await(tk))
		for _, step := range []time.Duration{0, 999 * time.Microsecond, time.Microsecond, 2*time.Minute - time.Millisecond} {
			testkit.Must(uvtest.Advance(l, step).Await(tk))
			got.note(l, "advanced")()
		}
		late.Stop()
		uvtest.Advance(l, 2*time.Hour).Finally(got.note(l, "further"))
		uvtest.Advance(l, time.Hour).Finally(got.note(l, "nearer"))
	}, uvtest.ManualTime())
	assert.Equal(t, diary{
		"advanced 0s", "advanced 999µs", "first 1ms", "advanced 1ms",
		"outer 1m0s", "inner 2m0s", "advanced 2m0s", "nearer 1h2m0s", "further 2h2m0s",
	}, got)
}

func TestBlockMakesTimersOverdue(t *testing.T) {
	testkit.NoLeaks(t)
	var got diary
	uvtest.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		l.SetInterval(time.Second, got.note(l, "tick")).Unref()
		uvtest.Block(l, 5500*time.Millisecond)
		testkit.Must(uvtest.Advance(l, time.Second).Await(tk))
	}, uvtest.ManualTime())
	assert.Equal(t, diary{"tick 5.5s", "tick 6.5s"}, got)
}

func TestWorkAndLoopbackTakeNoVirtualTime(t *testing.T) {
	testkit.NoLeaks(t)
	slow := func(context.Context) (int, error) { time.Sleep(5 * time.Millisecond); return 0, nil }
	uvtest.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		testkit.Must(uv.Work(l, slow).Timeout(time.Millisecond).Await(tk))
		testkit.Must(uv.Go(l, slow).Timeout(time.Millisecond).Await(tk))
		testkit.Must(uvfs.ReadFile(l, "doc.go").Timeout(time.Millisecond).Await(tk))
		testkit.Must(uvexec.Run(l, uvexec.Shell(testkit.ByPlatform("sleep 0.01", "exit 0"))).Timeout(time.Millisecond).Await(tk))
		outlivedByItsOutput := uvexec.Shell(testkit.ByPlatform("sleep 0.01 &", "exit 0"))
		testkit.Must(uvexec.Run(l, outlivedByItsOutput).Timeout(time.Millisecond).Await(tk))
		assert.Zero(t, uvtest.Elapsed(l))

		server := testkit.Must(uvnet.Listen(l, "tcp", "127.0.0.1:0", func(s *uvnet.Socket) {
			l.SetTimeout(time.Hour, func() { _ = s.Conn().Close() })
		}))
		socket := testkit.Must(uvnet.Dial(l, "tcp", server.Addr().String()).Timeout(time.Millisecond).Await(tk))
		assert.Empty(t, testkit.Must(io.ReadAll(socket.Conn())))
		assert.Equal(t, time.Hour, uvtest.Elapsed(l))
		l.Stop()
	}, uvtest.VirtualTime())
}

func TestBlockedWorkHoldsTheClockOnlyOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for Patience")
	}
	testkit.NoLeaks(t)
	uvtest.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		stuck := uv.Go(l, func(ctx context.Context) (int, error) { <-ctx.Done(); return 0, nil })
		for range 100 {
			require.ErrorIs(t, testkit.ErrorOf(stuck.Timeout(time.Hour).Await(tk)), uv.ErrTimeout)
			testkit.Must(uv.Work(l, func(context.Context) (int, error) { return 0, nil }).Timeout(time.Second).Await(tk))
		}
		assert.Equal(t, 100*time.Hour, uvtest.Elapsed(l))
		l.Stop()
	}, uvtest.VirtualTime())
}

func TestVirtualTimeOnAStartedLoop(t *testing.T) {
	testkit.NoLeaks(t)
	l := testkit.Must(uv.Start(uvtest.ManualTime(), uvtest.VirtualTime()))
	testkit.On(l, func(tk *uv.Task) bool {
		testkit.Must(l.Sleep(24 * time.Hour).Await(tk))
		return l.SetTimeout(time.Hour, nothing).Stop()
	})
	time.Sleep(5 * time.Millisecond) // a stopped timer must not move the clock meanwhile
	assert.Equal(t, 24*time.Hour, testkit.On(l, func(*uv.Task) time.Duration { return uvtest.Elapsed(l) }))
	assert.ErrorIs(t, testkit.PanicOf(func() { uvtest.Elapsed(l) }), uv.ErrWrongGoroutine)
	l.Stop()
	assert.NoError(t, l.Wait())
}

func TestMisuseOfTheClock(t *testing.T) {
	assert.ErrorContains(t, testkit.PanicOf(func() { uvtest.Elapsed(nil) }), "uvtest.Elapsed: a nil loop")
	uvtest.Run(t, func(l *uv.Loop) {
		assert.ErrorContains(t, testkit.PanicOf(func() { uvtest.Advance(l, time.Second) }), "give it uvtest.VirtualTime")
	})
	uvtest.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		assert.EqualError(t, testkit.PanicOf(func() { uvtest.Block(l, -time.Second) }), "uvtest.Block: time cannot move by -1s")
		for range 2 {
			testkit.Must(uvtest.Advance(l, math.MaxInt64).Await(tk))
		}
		assert.Greater(t, uvtest.Elapsed(l), 290*365*24*time.Hour)
	}, uvtest.VirtualTime())
}

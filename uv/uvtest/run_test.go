package uvtest_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
	"github.com/go-libuv/libuv/uv/uvtest"
)

// A subject is a test whose failure is an outcome to look at.
type subject struct {
	testing.TB
	deadline time.Time

	mu                        sync.Mutex
	output                    strings.Builder
	failed, skipped, returned bool
}

func (s *subject) Errorf(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failed = true
	fmt.Fprintf(&s.output, format, args...)
}

func (s *subject) FailNow()                          { s.Errorf(""); runtime.Goexit() }
func (s *subject) Fatalf(format string, args ...any) { s.Errorf(format, args...); s.FailNow() }
func (s *subject) Fatal(args ...any)                 { s.Fatalf("%s", fmt.Sprint(args...)) }
func (s *subject) SkipNow()                          { s.skipped = true; runtime.Goexit() }
func (s *subject) Failed() bool                      { return s.failed }
func (s *subject) Skipped() bool                     { return s.skipped }
func (s *subject) Deadline() (time.Time, bool)       { return s.deadline, !s.deadline.IsZero() }

func try(t *testing.T, test func(s *subject)) *subject {
	testkit.NoLeaks(t)
	s := &subject{TB: t}
	testkit.Elsewhere(func() {
		test(s)
		s.returned = true
	})
	return s
}

// failure returns the output of a test that must have been ended as failed.
func failure(t *testing.T, test func(s *subject)) string {
	t.Helper()
	s := try(t, test)
	assert.True(t, s.failed)
	assert.False(t, s.returned)
	return s.output.String()
}

func nothing() {}

func listen(l *uv.Loop) string {
	return testkit.Must(uvnet.Listen(l, "tcp", "127.0.0.1:0", func(*uvnet.Socket) {})).Addr().String()
}

func ignore[T any](p *uv.Promise[T]) { p.Catch(func(error) (none T, _ error) { return }) }

var places = map[string]func(l *uv.Loop, fn func()){
	"main":    func(_ *uv.Loop, fn func()) { fn() },
	"tick":    (*uv.Loop).NextTick,
	"timer":   func(l *uv.Loop, fn func()) { l.SetTimeout(0, fn) },
	"handler": func(l *uv.Loop, fn func()) { ignore(l.Sleep(0).Finally(fn)) },
	"task": func(l *uv.Loop, fn func()) {
		ignore(testkit.Task(l, func(tk *uv.Task) { testkit.Must(l.Sleep(0).Await(tk)); fn() }))
	},
	"Go": func(l *uv.Loop, fn func()) {
		ignore(uv.Go(l, func(context.Context) (int, error) { fn(); return 0, nil }))
	},
	"Work": func(l *uv.Loop, fn func()) {
		ignore(uv.Work(l, func(context.Context) (int, error) { fn(); return 0, nil }))
	},
}

func TestAFailedRequireEndsTheTestAndFreesItsPorts(t *testing.T) {
	for place, runIn := range places {
		var address string
		output := failure(t, func(s *subject) {
			uvtest.Run(s, func(l *uv.Loop) {
				address = listen(l)
				runIn(l, func() { require.Fail(s, "the reason") })
			}, uvtest.Timeout(time.Hour))
		})
		assert.Contains(t, output, "the reason", place)
		assert.NotContains(t, output, "uvtest:", place)
		require.NoError(t, testkit.Must(net.Listen("tcp", address)).Close())
	}
}

func TestASkipSkips(t *testing.T) {
	for place, runIn := range places {
		s := try(t, func(s *subject) {
			uvtest.Run(s, func(l *uv.Loop) { l.Hold(); runIn(l, s.SkipNow) })
		})
		assert.Equal(t, []bool{true, false, false}, []bool{s.skipped, s.failed, s.returned}, place)
	}
}

func TestErrorsFailTheTest(t *testing.T) {
	for want, test := range map[string]func(s *subject){
		"panic: boom":               func(s *subject) { uvtest.Run(s, func(*uv.Loop) { panic("boom") }) },
		"rejection: panic: in task": func(s *subject) { uvtest.RunTask(s, func(*uv.Loop, *uv.Task) { panic("in task") }) },
		"unhandled rejection: boom": func(s *subject) { uvtest.Run(s, func(l *uv.Loop) { uv.Rejected[int](l, errors.New("boom")) }) },
		"Goexit was called":         func(s *subject) { uvtest.Run(s, func(*uv.Loop) { runtime.Goexit() }) },
		"Run: nil callback":         func(s *subject) { uvtest.Run(s, nil) },
		"RunTask: nil callback":     func(s *subject) { uvtest.RunTask(s, nil) },
		"0s is not positive":        func(s *subject) { uvtest.Run(s, func(*uv.Loop) {}, uvtest.Timeout(0)) },
		`(?s)ended before the test's task did.*task.*awaiting at .*run_test.go:\d+$`: func(s *subject) {
			uvtest.RunTask(s, func(l *uv.Loop, tk *uv.Task) { _, _ = testkit.Never(l).Await(tk) })
		},
	} {
		assert.Regexp(t, want, failure(t, test))
	}
	assert.ErrorContains(t, uv.Run(func(*uv.Loop) { t.Error("it ran") }, uvtest.Timeout(time.Second)), "option of uvtest.Run")
}

func TestAHangSaysWhatKeepsTheLoopAlive(t *testing.T) {
	var address string
	output := failure(t, func(s *subject) {
		s.deadline = time.Now().Add(100 * time.Millisecond) // long before DefaultTimeout
		uvtest.Run(s, func(l *uv.Loop) {
			address = listen(l)
			l.SetInterval(time.Hour, nothing)
			uv.Go(l, func(ctx context.Context) (int, error) { <-ctx.Done(); return 0, nil })
		})
	})
	assert.Regexp(t, `^uvtest: the loop has not ended after \d+m?s
Keeping the loop alive:
  tcp `+address+`, created at .*run_test.go:\d+
  interval of 1h0m0s, due in .*, runs .*nothing .*, created at .*run_test.go:\d+
  goroutine, runs .*, created at .*run_test.go:\d+`, output)
	require.NoError(t, testkit.Must(net.Listen("tcp", address)).Close())
}

func TestAHangOnVirtualTimeShowsTheClock(t *testing.T) {
	for want, clock := range map[string]uv.Option{
		"has reached 1m0s": uvtest.VirtualTime(),
		"stands at 1m0s, and moves only for uvtest.Advance": uvtest.ManualTime(),
	} {
		assert.Contains(t, failure(t, func(s *subject) {
			uvtest.Run(s, func(l *uv.Loop) { listen(l); uvtest.Block(l, time.Minute) }, clock, uvtest.Timeout(20*time.Millisecond))
		}), want)
	}
}

func spin(l *uv.Loop) {
	time.Sleep(time.Millisecond)
	l.NextTick(func() { spin(l) })
}

func TestAStarvedLoopShowsItsStack(t *testing.T) {
	output := failure(t, func(s *subject) { uvtest.Run(s, spin, uvtest.Timeout(20*time.Millisecond)) })
	assert.Regexp(t, `(?s)It was running:.*uvtest_test.spin`, output)
	assert.NotContains(t, output, "left running")
}

func TestABlockedLoopShowsItsStack(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits two seconds for the loop to stop")
	}
	gate, loop := make(chan struct{}), make(chan *uv.Loop, 1)
	output := failure(t, func(s *subject) {
		uvtest.RunTask(s, func(l *uv.Loop, _ *uv.Task) { loop <- l; <-gate }, uvtest.Timeout(200*time.Millisecond))
	})
	close(gate)
	assert.NoError(t, (<-loop).Wait())
	assert.Regexp(t, `(?s)It was running:.*chan receive.*TestABlockedLoopShowsItsStack.*left running`, output)
}

func TestALoopInASynctestBubbleIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := uv.Run(func(l *uv.Loop) { l.SetTimeout(time.Second, nothing) })
		assert.ErrorIs(t, err, uv.ErrSynctest)
		assert.ErrorContains(t, err, "uv/uvtest")
		assert.ErrorIs(t, testkit.ErrorOf(uv.Start()), uv.ErrSynctest)

		s := &subject{TB: t}
		testkit.Elsewhere(func() { uvtest.Run(s, func(*uv.Loop) {}) })
		assert.Contains(t, s.output.String(), "synctest")
	})
}

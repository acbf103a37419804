package uvtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/stacks"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/monitor"
)

// DefaultTimeout is the real time that a loop gets, unless it has a [Timeout].
const DefaultTimeout = 10 * time.Second

// grace is the time that a loop gets to end once it is stopped.
const grace = 2 * time.Second

// Run is [uv.Run] for a test, with [monitor.TrackOrigins]. It returns once the
// loop has ended and closed its handles. It ends the test:
//
//   - if a callback, a task or a job calls t.FailNow, as testify's require does,
//     or t.SkipNow. That stops the loop at once;
//   - if the loop ends with an error, such as a panic or an unhandled rejection;
//   - if the loop outlasts its [Timeout]. The message lists what keeps it alive, or
//     has the stack of the callback that blocks it.
func Run(t testing.TB, main func(l *uv.Loop), opts ...uv.Option) {
	t.Helper()
	if main == nil {
		t.Fatal(uverr.Refuse("uvtest.Run", libuv.ErrNilCallback))
	}
	new(testLoop).run(t, main, opts)
}

// RunTask is [Run] with a task as the main function. The test also fails if the
// loop ends before body does, which would leave its last checks unmade.
func RunTask(t testing.TB, body func(l *uv.Loop, task *uv.Task), opts ...uv.Option) {
	t.Helper()
	if body == nil {
		t.Fatal(uverr.Refuse("uvtest.RunTask", libuv.ErrNilCallback))
	}
	var tl testLoop
	finished := false
	tl.run(t, func(l *uv.Loop) {
		uv.Async(l, func(task *uv.Task) (struct{}, error) {
			body(l, task)
			finished = true
			return struct{}{}, nil
		})
	}, opts)
	if !finished {
		t.Fatalf("uvtest: the loop ended before the test's task did\n%s", tl.left())
	}
}

// Timeout is an option for [Run] and [RunTask] that takes the place of
// [DefaultTimeout]. It is cut short if go test's own -timeout would strike first.
func Timeout(d time.Duration) uv.Option {
	return module.Option(func(l *uv.Loop) error {
		const op = "uvtest.Timeout"
		switch limit := uv.Shared[timeLimit](l); {
		case !limit.enforced:
			return uverr.Refuse(op, errors.New("it is an option of uvtest.Run and uvtest.RunTask only"))
		case d <= 0:
			return uverr.Refuse(op, fmt.Errorf("%v is not positive", d))
		default:
			limit.timeout = d
			return nil
		}
	})
}

type timeLimit struct {
	enforced bool
	timeout  time.Duration
}

// A testLoop is one loop of a test. The loop has a goroutine of its own, so that the
// test's can report a callback that never returns.
type testLoop struct {
	loop   *uv.Loop
	done   chan struct{}
	err    error
	atExit atomic.Pointer[string]
}

// left describes what the loop had left as it ended, if it has.
func (tl *testLoop) left() string { return *cmp.Or(tl.atExit.Load(), new("")) }

func (tl *testLoop) run(t testing.TB, main func(*uv.Loop), opts []uv.Option) {
	t.Helper()
	if timeout, started := tl.start(main, opts); started {
		timeout = withinDeadline(t, timeout)
		if !tl.endsWithin(timeout) {
			t.Fatalf("uvtest: the loop has not ended after %v\n%s", timeout, tl.stopAndExplain())
		}
	}
	switch exited := errors.Is(tl.err, uv.ErrGoexit); {
	case exited && t.Skipped():
		t.SkipNow()
	case exited && t.Failed():
		t.FailNow() // the check has said why
	case tl.err != nil:
		t.Fatalf("uvtest: %v", tl.err)
	}
}

func (tl *testLoop) start(main func(*uv.Loop), opts []uv.Option) (timeout time.Duration, started bool) {
	opts = append([]uv.Option{monitor.TrackOrigins(), module.Option(tl.setUp)}, opts...)
	timeouts := make(chan time.Duration)
	tl.done = make(chan struct{})
	go func() {
		defer close(timeouts)
		defer close(tl.done)
		tl.err = uv.ErrGoexit // unless Run returns
		tl.err = uv.Run(func(l *uv.Loop) {
			timeouts <- uv.Shared[timeLimit](l).timeout
			main(l)
		}, opts...)
	}()
	timeout, started = <-timeouts
	return timeout, started
}

func (tl *testLoop) setUp(l *uv.Loop) error {
	tl.loop = l
	*uv.Shared[timeLimit](l) = timeLimit{enforced: true, timeout: DefaultTimeout}
	probe.Of(l).EndOnGoexit()
	l.OnExit(func(error) {
		resources, _ := monitor.Active(context.Background(), l) // cannot fail on the loop
		left := resources.String()
		if c := uv.Shared[clock](l); c.loop != nil {
			left += "\n" + c.String()
		}
		tl.atExit.Store(&left)
	})
	return nil
}

// withinDeadline leaves time to explain a hang before go test ends the process.
func withinDeadline(t testing.TB, timeout time.Duration) time.Duration {
	if t, ok := t.(interface{ Deadline() (time.Time, bool) }); ok {
		if deadline, ok := t.Deadline(); ok {
			left := time.Until(deadline)
			return min(timeout, max(left-2*grace, left/2).Round(time.Millisecond))
		}
	}
	return timeout
}

func (tl *testLoop) endsWithin(d time.Duration) bool {
	select {
	case <-tl.done:
		return true
	case <-time.After(d):
		return false
	}
}

func (tl *testLoop) stopAndExplain() string {
	var parts []string
	stack, _ := stacks.OfLoop(probe.Of(tl.loop))
	tl.loop.Stop()
	ended := tl.endsWithin(grace)
	if left := tl.left(); left != "" {
		parts = append(parts, left)
	}
	if _, inUsersCode := stack.UsersFrame(); inUsersCode || len(parts) == 0 {
		parts = append(parts, "It was running:\n"+string(stack))
	}
	if !ended {
		parts = append(parts, "It did not stop when told to, and is left running: a callback or a job does not return.")
	}
	return strings.Join(parts, "\n")
}

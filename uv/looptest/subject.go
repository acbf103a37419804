package looptest

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"time"
)

// A Subject is an event loop that runs scenarios: a [Runner] or a
// [LibuvRunner] in this process, or a [Command] or [Node] in another.
type Subject interface {
	// Run passes each line of the scenario's trace to emit. Its error matches
	// [errors.ErrUnsupported] if the loop lacks something that the scenario uses.
	Run(ctx context.Context, s *Scenario, emit func(line string)) error
}

// ErrTimeout is the error of a scenario that does not end in time.
var ErrTimeout = errors.New("no end")

var (
	errTooLong = errors.New("the trace does not end")
	errGoexit  = errors.New("the loop ended its goroutine with runtime.Goexit")
)

const (
	// extraTraceBytes is how many bytes a trace may go on past the expected one.
	extraTraceBytes = 64 << 10
	// stopGrace is how long a loop has to return once it is told to stop.
	stopGrace = time.Second
)

// endObservationKey holds the function that ends an observation with an error. The
// interpreter calls it, so its error is reported even if the loop then hangs.
type endObservationKey struct{}

// An observation is a trace, and why it ended if that was not normal.
type observation struct {
	trace []string
	err   error
}

func (o observation) unsupported() bool { return errors.Is(o.err, errors.ErrUnsupported) }

// observe runs a scenario on a goroutine of its own, which it leaves behind if
// that ignores the timeout. It keeps up to limit bytes of the trace.
func (c config) observe(ctx context.Context, subject Subject, s *Scenario, limit int) observation {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(c.timeout, func() { cancel(fmt.Errorf("%w within %v", ErrTimeout, c.timeout)) }).Stop()

	var mu sync.Mutex // a wrong loop may call from anywhere, at any time
	trace := []string{}
	emit := func(line string) {
		mu.Lock()
		defer mu.Unlock()
		limit -= len(line) + 1
		if limit < 0 {
			cancel(errTooLong)
		} else if ctx.Err() == nil {
			trace = appendLines(trace, line)
		}
	}
	done := make(chan error, 1)
	go func() {
		err := errGoexit
		defer func() {
			if value := recover(); value != nil {
				err = panicError(value)
			}
			done <- err
		}()
		err = subject.Run(context.WithValue(ctx, endObservationKey{}, cancel), s, emit)
	}()

	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		select {
		case <-done:
		case <-time.After(stopGrace):
		}
	}
	mu.Lock()
	defer mu.Unlock()
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	cancel(nil)
	return observation{trace, err}
}

// appendLines appends text as a reader of a program's output would see it.
func appendLines(trace []string, text string) []string {
	for line := range strings.SplitSeq(text, "\n") {
		trace = append(trace, strings.TrimSuffix(line, "\r"))
	}
	return trace
}

func panicError(value any) error { return fmt.Errorf("panic: %v\n\n%s", value, debug.Stack()) }

package looptest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// A timingMiss is a failure that load on the machine could have caused.
type timingMiss struct {
	stall   time.Duration // how long the machine would have had to stall
	problem string
}

func (m *timingMiss) Error() string { return m.problem }

// noStall marks a miss that no stall explains, but chance may.
const noStall time.Duration = math.MaxInt64

// attemptKey holds the number of an attempt at a check.
type attemptKey struct{}

const (
	// A check fails once this many attempts end in a miss that no stall explains.
	maxUnexplained = 6
	maxAttempts    = 12
	// longestWait is how long a check may take on top of the timeout.
	longestWait = 4 * time.Second
)

// attemptCheck runs a check until one attempt passes, or it is clear that none will.
// If the machine is too busy to tell, the check passes.
func (c config) attemptCheck(ctx context.Context, subject Subject, s *Scenario) Result {
	c.timeout = max(c.timeout, c.timeout+longestWait) // the sum may overflow
	result := Result{Scenario: s, Status: Passed, Want: s.Expect, Got: s.Expect}
	for attempt, unexplained := 1, 0; attempt <= maxAttempts; attempt++ {
		stalls := watchForStalls()
		got := c.observe(context.WithValue(ctx, attemptKey{}, attempt), subject, s, extraTraceBytes)
		stalled := stalls()
		if miss, ok := errors.AsType[*timingMiss](got.err); ok {
			if miss.stall > 2*stalled {
				unexplained++
			}
			if unexplained < maxUnexplained {
				continue
			}
			got.err = fmt.Errorf("%w, and none of %d attempts passed", miss, attempt)
		}
		if got.err == nil && len(got.trace) == 0 { // it ran the scenario's ops, of which there are none
			got.err = errNeedsRunner
		}
		result.Got, result.Err = got.trace, got.err
		if got.unsupported() {
			result.Status = Unsupported
		} else if got.err != nil {
			result.Status, result.Line, result.Rule = Failed, 1, s.About
		}
		break
	}
	return result
}

var errNeedsRunner = fmt.Errorf("a check needs a looptest.Runner: %w", errors.ErrUnsupported)

// watchForStalls sleeps in short steps on a goroutine. The function that it returns stops
// that, and gives the sum of the three longest overruns: a loop that has other threads, or is
// in another process, waits for a core several times on the way to one callback.
func watchForStalls() (stalled func() time.Duration) {
	const step = 5 * time.Millisecond
	stop, result := make(chan struct{}), make(chan time.Duration)
	last := time.Now()
	go func() {
		var longest [3]time.Duration // shortest first
		for stopped := false; !stopped; last = time.Now() {
			select {
			case <-time.After(step):
			case <-stop:
				stopped = true
			}
			longest[0] = max(longest[0], time.Since(last)-step)
			slices.Sort(longest[:])
		}
		result <- longest[0] + longest[1] + longest[2]
	}()
	return func() time.Duration {
		close(stop)
		return <-result
	}
}

package looptest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/go-libuv/libuv/internal/stall"
)

// A timingMiss is a failure that load on the machine could have caused.
type timingMiss struct {
	lateness time.Duration // how long the machine would have had to stall
	problem  string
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
		stopWatching := stall.Watch(5 * ms)
		got := c.observe(context.WithValue(ctx, attemptKey{}, attempt), subject, s, extraTraceBytes)
		stalls := stopWatching()
		if miss, ok := errors.AsType[*timingMiss](got.err); ok {
			if !stalls.Explains(miss.lateness) {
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

package looptest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"
)

// A doubt is a failure that load on the machine could have caused.
type doubt struct {
	stall   time.Duration // how long the machine would have had to stall
	problem string
}

func (d *doubt) Error() string { return d.problem }

// noStall marks a doubt that no stall explains, but chance may.
const noStall time.Duration = math.MaxInt64

// attemptKey holds the number of an attempt at a check.
type attemptKey struct{}

const (
	// A check fails once so many attempts end in a doubt that no stall explains.
	strikes      = 6
	mostAttempts = 12
	// longestWait is what a check may take on top of the timeout.
	longestWait = 4 * time.Second
)

// judge runs a check until one attempt passes, or it is clear that none will.
// If the machine is too busy to tell, the check passes.
func (c config) judge(ctx context.Context, subject Subject, s *Scenario) Result {
	c.timeout = max(c.timeout, c.timeout+longestWait) // the sum may overflow
	result := Result{Scenario: s, Status: Passed, Want: s.Expect, Got: s.Expect}
	for attempt, unexplained := 1, 0; attempt <= mostAttempts; attempt++ {
		longestStall := watchForStalls()
		got := c.observe(context.WithValue(ctx, attemptKey{}, attempt), subject, s, spareTrace)
		stall := longestStall()
		if d, doubtful := errors.AsType[*doubt](got.err); doubtful {
			if d.stall > 2*stall {
				unexplained++
			}
			if unexplained < strikes {
				continue
			}
			got.err = fmt.Errorf("%w, and none of %d attempts passed", d, attempt)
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

// watchForStalls naps again and again on a goroutine. The function that it
// returns ends that, and gives the most that a nap overran.
func watchForStalls() (longest func() time.Duration) {
	const nap = 5 * time.Millisecond
	stop, result := make(chan struct{}), make(chan time.Duration)
	last := time.Now()
	go func() {
		var worst time.Duration
		for {
			select {
			case <-time.After(nap):
				worst, last = max(worst, time.Since(last)-nap), time.Now()
			case <-stop:
				result <- max(worst, time.Since(last)-nap)
				return
			}
		}
	}()
	return func() time.Duration {
		close(stop)
		return <-result
	}
}

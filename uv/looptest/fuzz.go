package looptest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"
)

// Shrinking can get stuck above smallEnough ops, where another failing scenario
// would go further. So up to maxFailures are tried.
const (
	smallEnough = 8
	maxFailures = 8
)

const maxParallel = 256

// WithParallel lets [Fuzz] run n scenarios at once, each on a loop of its own.
// They mostly wait, so n may be several times the number of processors. Without
// it, a subject gets one scenario at a time.
func WithParallel(n int) Option { return func(c *config) { c.parallel = n } }

// Fuzz compares a subject with a reference on the scenarios that [Generate]
// gives for count seeds, from seed on. It stops at the first difference, and
// shrinks it. If more than eight ops are left, it also tries the next few that
// differ, and keeps the smallest. The errors are those of [Check], a reference
// that fails, and a subject that supports none of the scenarios.
//
// A run of more than five seconds prints its progress on standard error, unless
// [WithProgress] takes it.
func Fuzz(ctx context.Context, subject, reference Subject, seed uint64, count int, opts ...Option) (FuzzReport, error) {
	printing := WithProgress(PrintProgress(os.Stderr, 5*time.Second))
	c, err := configure(append([]Option{printing}, opts...), subject, reference)
	switch {
	case err != nil:
		return FuzzReport{}, err
	case count < 1:
		return FuzzReport{}, errors.New("the count must be above zero")
	case c.parallel < 0 || c.parallel > maxParallel:
		return FuzzReport{}, fmt.Errorf("from 1 to %d scenarios can run at once", maxParallel)
	}
	// A reference that reads only version 1 is still of use, without the newer features.
	lacking := slices.Concat(c.missingFeatures(ctx, subject, Features()), c.missingFeatures(ctx, reference, version2Features))
	c.without = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.without, lacking))))
	f := &fuzzer{c, subject, reference, reference}
	if node, ok := reference.(*node); ok {
		pool := &nodePool{path: node.name}
		defer pool.close()
		f.fastReference = pool
	}
	report, err := f.search(ctx, seed, count)
	if err == nil && report.Failure != nil {
		report.FailedCases, err = f.failedCases(ctx, report.Failure)
	}
	return report, err
}

func (f *fuzzer) search(ctx context.Context, seed uint64, count int) (FuzzReport, error) {
	report, done := FuzzReport{Without: f.without}, 0
	for result, err := range f.results(ctx, seed, count) {
		switch {
		case err != nil:
			return report, err
		case result.Status == Passed:
			report.Passed++
		case result.Status == Unsupported:
			report.Unsupported++
			if report.Unsupported == count {
				return report, fmt.Errorf("the subject supports none of the scenarios: %w", result.Err)
			}
		default:
			report.Failed++
			result, err = f.shrinkFailure(ctx, result)
			if report.Failure == nil || result.Scenario.Ops() < report.Failure.Scenario.Ops() {
				report.Failure, report.Seed = &result, seed+uint64(done)
			}
			if err != nil || result.Scenario.Ops() <= smallEnough || report.Failed == maxFailures {
				return report, err
			}
		}
		done++
		f.progress(Progress{Done: done, Total: count})
	}
	return report, nil
}

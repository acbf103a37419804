package looptest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// A FuzzReport is what [Fuzz] found.
type FuzzReport struct {
	Passed, Failed, Unsupported int
	// Without is the features that the scenarios did not use.
	Without []Feature
	// Failure is the difference, shrunk, or nil. Seed gave its scenario.
	Failure *Result
	Seed    uint64
	// FailedCases names those of [Cases] that the subject fails too, if there is
	// a Failure. Each shows one rule, so they often point to the cause.
	FailedCases []string
}

// Shrinking can end in a corner that another scenario does not lead to.
const (
	smallEnough  = 8
	mostFailures = 8
)

const mostParallel = 256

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
	case c.parallel < 0 || c.parallel > mostParallel:
		return FuzzReport{}, fmt.Errorf("from 1 to %d scenarios can run at once", mostParallel)
	}
	// A reference that was written for version 1 serves for that.
	lacking := slices.Concat(c.lacks(ctx, subject, Features()), c.lacks(ctx, reference, version2Features))
	c.without = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.without, lacking))))
	f := &fuzzer{c, subject, reference, reference}
	if node, ok := reference.(*node); ok {
		pool := &nodePool{path: node.name}
		defer pool.close()
		f.quick = pool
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
			if err != nil || result.Scenario.Ops() <= smallEnough || report.Failed == mostFailures {
				return report, err
			}
		}
		done++
		f.progress(Progress{Done: done, Total: count})
	}
	return report, nil
}

// String shows the failure, with its scenario as JSON and as JavaScript, and
// ends with the counts.
func (r FuzzReport) String() string {
	var text strings.Builder
	if r.Failure != nil {
		s := r.Failure.Scenario
		program, _ := s.JavaScript() // generated scenarios have one
		fmt.Fprintf(&text, "%v\n\nSeed %d, shrunk to %d ops:\n\n%s\nAs JavaScript:\n\n%s\n", r.Failure, r.Seed, s.Ops(), s.JSON(), program)
	}
	if len(r.FailedCases) > 0 {
		fmt.Fprintf(&text, "Recorded cases that fail too: %s\n\n", strings.Join(r.FailedCases, ", "))
	}
	text.WriteString(counts(r.Passed, r.Failed, r.Unsupported))
	if len(r.Without) > 0 {
		fmt.Fprintf(&text, ", without %v", r.Without)
	}
	return text.String()
}

// Err returns nil if no scenario failed, and otherwise the report as an error.
func (r FuzzReport) Err() error {
	if r.Failure == nil {
		return nil
	}
	return errors.New(r.String())
}

package looptest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A FuzzReport is what [Fuzz] found.
type FuzzReport struct {
	Passed, Failed, Unsupported int
	// Without is the features that the scenarios did not use.
	Without []Feature
	// Failure is the difference, shrunk, or nil. Seed gave its scenario.
	Failure *Result
	Seed    uint64
}

// Shrinking can end in a corner that another scenario does not lead to.
const (
	smallEnough  = 8
	mostFailures = 8
)

// Fuzz compares a subject with a reference on the scenarios that [Generate]
// gives for count seeds, from seed on. It stops at the first difference, and
// shrinks it. If more than eight ops are left, it also tries the next few that
// differ, and keeps the smallest. The errors are those of [Check], a reference
// that fails, and a subject that supports none of the scenarios.
func Fuzz(ctx context.Context, subject, reference Subject, seed uint64, count int, opts ...Option) (report FuzzReport, err error) {
	c, err := configure(opts, subject, reference)
	if err != nil {
		return report, err
	}
	if count < 1 {
		return report, errors.New("the count must be above zero")
	}
	c.without = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.without, c.lacks(ctx, subject)))))
	report.Without = c.without
	for i := 0; i < count && report.Failed < mostFailures; i++ {
		result, err := c.consult(ctx, subject, reference, Generate(seed+uint64(i), c.without...))
		switch {
		case err != nil:
			return report, err
		case result.Status == Passed:
			report.Passed++
		case result.Status == Unsupported:
			if report.Unsupported++; report.Unsupported == count {
				return report, fmt.Errorf("the subject supports none of the scenarios: %w", result.Err)
			}
		default:
			report.Failed++
			result, err = c.shrink(ctx, subject, reference, result)
			if report.Failure == nil || result.Scenario.Ops() < report.Failure.Scenario.Ops() {
				report.Failure, report.Seed = &result, seed+uint64(i)
			}
			if err != nil || result.Scenario.Ops() <= smallEnough {
				return report, err
			}
		}
		c.progress(Progress{Done: i + 1, Total: count})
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

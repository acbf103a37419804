package looptest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
)

var errNoScenarios = errors.New("no scenarios to run; looptest.Cases has the recorded ones")

// Test runs each scenario as a subtest of its name, and compares the trace with
// the recorded one. A scenario that the loop does not support is skipped. A check
// ([Scenario.IsCheck]) is tried again if load on the machine could explain its
// failure.
//
// A loop that panics, or does not end in time, fails that subtest alone. Only a
// panic on a goroutine that the loop itself starts, outside any callback, is out
// of reach; [Command] contains that too.
func Test(t *testing.T, subject Subject, scenarios []*Scenario, opts ...Option) {
	t.Helper()
	if len(scenarios) == 0 {
		t.Fatal(errNoScenarios)
	}
	for _, s := range scenarios {
		t.Run(s.title(), func(t *testing.T) {
			t.Helper()
			report, err := Check(t.Context(), subject, []*Scenario{s}, opts...)
			switch {
			case err != nil:
				t.Fatal(err)
			case report[0].Status == Failed:
				t.Error(report[0])
			case report[0].Status != Passed:
				t.Skip(report[0])
			}
		})
	}
}

// Check is [Test] that returns a report. A difference is no error: see
// [Report.Err]. A scenario with no recorded trace, a program that cannot be run
// and the end of ctx are, and come with the results so far.
func Check(ctx context.Context, subject Subject, scenarios []*Scenario, opts ...Option) (Report, error) {
	c, err := configure(opts, subject)
	if err != nil {
		return nil, err
	}
	if len(scenarios) == 0 {
		return nil, errNoScenarios
	}
	for _, s := range scenarios {
		if s.Expect == nil && !c.node10 {
			return nil, malformed(s.Place, `the scenario has no "expect" to compare with`)
		}
	}
	report := make(Report, 0, len(scenarios))
	for _, s := range scenarios {
		result := Result{Scenario: s, Status: Skipped}
		switch want := c.expected(s); {
		case want == nil:
		case s.IsCheck():
			result = c.attemptCheck(ctx, subject, s)
		default:
			result = c.compare(ctx, subject, s, want)
		}
		if err := fatalError(ctx, result.Err); err != nil {
			return report, err
		}
		report = append(report, result)
		c.progress(Progress{Done: len(report), Total: len(scenarios)})
	}
	return report, nil
}

// fatalError returns the error that ends a whole check, if there is one.
func fatalError(ctx context.Context, err error) error {
	if errors.Is(err, errCannotRun) {
		return err
	}
	return context.Cause(ctx)
}

func (c config) compare(ctx context.Context, subject Subject, s *Scenario, expected []string) Result {
	want, limit := []string{}, extraTraceBytes
	for _, text := range expected {
		want, limit = appendLines(want, text), limit+len(text)+2 // with a CRLF
	}
	got := c.observe(ctx, subject, s, limit)
	result := Result{Scenario: s, Status: Passed, Want: want, Got: got.trace, Err: got.err}
	switch {
	case got.unsupported():
		result.Status = Unsupported
	case got.err != nil || !slices.Equal(want, got.trace):
		result.Status, result.Line = Failed, commonPrefix(want, got.trace)+1
		result.Rule = result.brokenRule()
	}
	return result
}

func commonPrefix[T comparable](a, b []T) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// compareWithReference compares a subject with a reference. If the reference gives no trace,
// it returns that error.
func (c config) compareWithReference(ctx context.Context, subject, reference Subject, s *Scenario) (Result, error) {
	want := c.observe(ctx, reference, s, MaxFileSize)
	if want.err != nil {
		return Result{}, fmt.Errorf("the reference gives no trace for %s: %w", s.title(), want.err)
	}
	result := c.compare(ctx, subject, s, want.trace)
	return result, fatalError(ctx, result.Err)
}

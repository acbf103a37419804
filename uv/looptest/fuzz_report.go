package looptest

import (
	"errors"
	"fmt"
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
	// FailedCases names those of [Cases] that the subject fails too, if there is
	// a Failure. Each shows one rule, so they often point to the cause.
	FailedCases []string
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

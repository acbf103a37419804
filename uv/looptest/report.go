package looptest

import (
	"errors"
	"fmt"
	"strings"
)

// A Status is the verdict on one scenario.
type Status string

// The verdicts.
const (
	Passed      Status = "passed"
	Failed      Status = "failed"
	Unsupported Status = "unsupported" // the loop lacks something that it uses
	Skipped     Status = "skipped"     // it records no trace for Node 10
)

// A Result is how a loop did on one scenario.
type Result struct {
	Scenario  *Scenario
	Status    Status
	Want, Got []string
	// Err is why the run ended early, or what is unsupported.
	Err error
	// Line is where a failure's traces part, counting from 1.
	Line int
	// Rule is the rule that a failure breaks, going by the callbacks that print
	// that line in each trace.
	Rule string
}

// String gives the verdict, and for a failure the two traces side by side.
func (r Result) String() string {
	switch r.Status {
	case Failed:
		return r.difference()
	case Unsupported:
		return fmt.Sprintf("%s: %v", r.Status, r.Err)
	case Skipped:
		return "skipped: no expect_node10"
	}
	return string(r.Status)
}

// A Report is the results of a check, in the order of its scenarios.
type Report []Result

// Count returns how many scenarios have a status.
func (r Report) Count(status Status) (count int) {
	for _, result := range r {
		if result.Status == status {
			count++
		}
	}
	return count
}

// String shows each failure, names each unsupported scenario, and ends with
// the counts.
func (r Report) String() string {
	var text strings.Builder
	for _, result := range r {
		switch result.Status {
		case Failed:
			fmt.Fprintf(&text, "%v\n\n", result)
		case Unsupported:
			fmt.Fprintf(&text, "UNSUPPORTED %s: %v\n", result.Scenario.title(), result.Err)
		}
	}
	text.WriteString(counts(r.Count(Passed), r.Count(Failed), r.Count(Unsupported)))
	if skipped := r.Count(Skipped); skipped > 0 {
		fmt.Fprintf(&text, ", %d skipped (no expect_node10)", skipped)
	}
	return text.String()
}

func counts(passed, failed, unsupported int) string {
	text := fmt.Sprintf("%d passed, %d failed", passed, failed)
	if unsupported > 0 {
		text += fmt.Sprintf(", %d unsupported", unsupported)
	}
	return text
}

// Err returns nil if no scenario failed, and otherwise the report as an error.
func (r Report) Err() error {
	if r.Count(Failed) == 0 {
		return nil
	}
	return errors.New(r.String())
}

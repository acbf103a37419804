package main

import (
	"encoding/json"
	"io"

	"github.com/go-libuv/libuv/uv/looptest"
)

// A summary is a report as --json prints it.
type summary struct {
	Passed      int                `json:"passed"`
	Failed      int                `json:"failed"`
	Unsupported int                `json:"unsupported"`
	Skipped     int                `json:"skipped"`
	Without     []looptest.Feature `json:"without,omitempty"`
	Error       string             `json:"error,omitempty"`
	FailedCases []string           `json:"failed_cases,omitempty"`
	Results     []result           `json:"results"`
}

type result struct {
	Name   string          `json:"name"`
	Place  string          `json:"place"`
	Status looptest.Status `json:"status"`
	Error  string          `json:"error,omitempty"`

	// Of a failure.
	Line int      `json:"line,omitzero"`
	Rule string   `json:"rule,omitzero"`
	Want []string `json:"want,omitzero"`
	Got  []string `json:"got,omitzero"`

	// Of a failure in fuzz.
	Seed       *uint64            `json:"seed,omitzero"`
	Scenario   *looptest.Scenario `json:"scenario,omitzero"`
	JavaScript string             `json:"javascript,omitzero"`
}

func summarizeCheck(report looptest.Report) summary {
	s := summary{
		Passed: report.Count(looptest.Passed), Failed: report.Count(looptest.Failed),
		Unsupported: report.Count(looptest.Unsupported), Skipped: report.Count(looptest.Skipped),
	}
	for _, r := range report {
		s.Results = append(s.Results, newResult(r))
	}
	return s
}

func summarizeFuzz(report looptest.FuzzReport) summary {
	s := summary{
		Passed: report.Passed, Failed: report.Failed, Unsupported: report.Unsupported,
		Without: report.Without, FailedCases: report.FailedCases, Results: []result{},
	}
	if report.Failure != nil {
		r := newResult(*report.Failure)
		r.Seed, r.Scenario = &report.Seed, report.Failure.Scenario
		r.JavaScript, _ = r.Scenario.JavaScript() // generated scenarios have one
		s.Results = []result{r}
	}
	return s
}

func newResult(r looptest.Result) result {
	out := result{Name: r.Scenario.Name, Place: r.Scenario.Place.String(), Status: r.Status, Error: message(r.Err)}
	if r.Status == looptest.Failed {
		out.Line, out.Rule, out.Want, out.Got = r.Line, r.Rule, r.Want, r.Got
	}
	return out
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func (s summary) print(w io.Writer, err error) error {
	s.Error = message(err)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(s)
}

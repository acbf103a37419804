package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
)

func (c *command) check(stdout io.Writer) error {
	scenarios, err := c.loadRecorded()
	if err != nil {
		return err
	}
	var passed, failed, skipped int
	for _, s := range scenarios {
		want := s.Expect
		if c.rule == uv.Node10 {
			want = s.ExpectNode10
		}
		if want == nil {
			skipped++
			continue
		}
		difference, err := c.compare(s, want)
		switch {
		case err != nil:
			return err
		case difference == "":
			passed++
		default:
			failed++
			fmt.Fprintf(stdout, "FAIL %s\n%s\n", strings.TrimSpace(s.Place.String()+" "+s.Name), difference)
		}
	}
	fmt.Fprintf(stdout, "%d passed, %d failed", passed, failed)
	if skipped > 0 {
		fmt.Fprintf(stdout, ", %d skipped (no expect_node10)", skipped)
	}
	fmt.Fprintln(stdout)
	if failed > 0 {
		return errDiffered
	}
	return nil
}

// loadRecorded reads every path, so that bad input shows before anything runs.
func (c *command) loadRecorded() (all []*looptest.Scenario, err error) {
	switch {
	case len(c.paths) == 0:
		return nil, usageError("check takes at least one path")
	case c.rule == uv.Browser:
		return nil, usageError("scenarios record no trace for the browser mode")
	}
	for _, path := range c.paths {
		scenarios, err := looptest.Load(path)
		if err != nil {
			return nil, err
		}
		all = append(all, scenarios...)
	}
	for _, s := range all {
		if s.Expect == nil && c.rule != uv.Node10 {
			return nil, &looptest.MalformedError{Place: s.Place, Problem: `the scenario has no "expect" to compare with`}
		}
	}
	return all, nil
}

// compare describes where the scenario's trace first departs from want, if it
// does. It keeps no more of the trace than that, as a scenario may never end.
func (c *command) compare(s *looptest.Scenario, want []string) (difference string, err error) {
	lines := 0
	differ := func(got string) {
		if difference != "" {
			return
		}
		expected := "the end of the trace"
		if lines < len(want) {
			expected = strconv.Quote(want[lines])
		}
		difference = fmt.Sprintf("  line %d: got %s, want %s", lines+1, got, expected)
	}
	err = c.interpret(s, func(line string) {
		if lines >= len(want) || line != want[lines] {
			differ(strconv.Quote(line))
		}
		lines++
	})
	switch {
	case errors.Is(err, errTimeout):
		differ(fmt.Sprintf("no end within %v", c.timeout))
		return difference, nil
	case lines < len(want):
		differ("the end of the trace")
	}
	return difference, err
}

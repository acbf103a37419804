package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
)

func (c *command) check(ctx context.Context) error {
	switch {
	case len(c.paths) == 0 && len(c.recorded) == 0:
		return usageError("check takes at least one path, or --cases")
	case c.rule == uv.Browser:
		return usageError("scenarios record no trace for the browser mode")
	case c.libuv144 && c.against == nil:
		return usageError("--libuv144 goes with --against; this loop knows its own libuv")
	}
	// Read every path first, so that bad input shows before anything runs.
	scenarios := c.recorded
	for _, path := range c.paths {
		loaded, err := looptest.Load(path)
		if err != nil {
			return err
		}
		scenarios = append(scenarios, loaded...)
	}
	subject, opts := c.against, c.options()
	if subject == nil {
		subject, c.libuv144 = thisLoop{c.rule}, !libuv.Version().AtLeast(1, 45)
	}
	if c.libuv144 {
		opts = append(opts, looptest.WithLibuv144())
	}
	if c.rule == uv.Node10 {
		opts = append(opts, looptest.WithNode10())
	}
	report, err := looptest.Check(ctx, subject, scenarios, opts...)
	for _, result := range report {
		// A scenario that passes a limit, or uses an id too early, is bad input.
		if malformed, ok := errors.AsType[*looptest.MalformedError](result.Err); ok {
			return malformed
		}
	}
	return c.printReport(report, summarizeCheck(report), err)
}

func (c *command) fuzz(ctx context.Context) error {
	switch {
	case c.against == nil && c.node == "":
		return usageError("fuzz needs --against or --node")
	case len(c.paths) > 0:
		return usageError("fuzz takes no path; quote a CMD of several words")
	}
	var subject, reference looptest.Subject = thisLoop{c.rule}, thisLoop{c.rule}
	if c.against != nil {
		subject = c.against
	}
	if c.node != "" {
		reference = looptest.Node(c.node)
	}
	opts := append(c.options(), looptest.Without(c.without...), looptest.WithParallel(c.parallel()))
	report, err := looptest.Fuzz(ctx, subject, reference, c.seed, c.count, opts...)
	return c.printReport(report, summarizeFuzz(report), err)
}

// parallel is how many scenarios fuzz runs at once. They mostly wait, so this loop
// takes several. Copies of another program might share a file or a port.
func (c *command) parallel() int {
	switch {
	case c.jobs > 0:
		return c.jobs
	case c.against != nil:
		return 1
	}
	return 8
}

// printReport prints a report, even one that an error has cut short.
func (c *command) printReport(report fmt.Stringer, s summary, err error) error {
	if s.Passed+s.Failed+s.Unsupported+s.Skipped == 0 {
		return err
	}
	if err == nil && s.Passed+s.Failed == 0 && s.Unsupported > 0 {
		err = errors.New("the program supports none of the scenarios")
	}
	var writeErr error
	if c.json {
		writeErr = s.print(c.stdout, err)
	} else {
		_, writeErr = fmt.Fprintln(c.stdout, report)
	}
	err = errors.Join(err, writeErr)
	if err == nil && s.Failed > 0 {
		return errDiffered
	}
	return err
}

func (c *command) options() []looptest.Option {
	return []looptest.Option{looptest.WithTimeout(c.timeout), looptest.WithProgress(looptest.PrintProgress(c.stderr, 2*time.Second))}
}

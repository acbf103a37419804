// Loopcheck runs ordering scenarios on go-libuv's loop.
//
// Usage:
//
//	loopcheck run [--mode node|node10|browser] [--timeout DURATION] FILE
//	loopcheck check [--mode node|node10] [--timeout DURATION] PATH...
//
// run prints a scenario's trace, one line per event. check compares the traces
// of scenarios in files and folders with those that they record.
//
// The exit status is 0 if all agreed, 1 if any differed or did not end, and 2
// for bad usage or bad input. docs/scenarios.md describes the files.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/go-libuv/libuv/internal/adapter"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
)

const usage = `usage:
  loopcheck run [--mode node|node10|browser] FILE   print a scenario's trace
  loopcheck check [--mode node|node10] PATH...      compare traces with the recorded ones

A PATH is a .json file, a .jsonl file or a folder of them.
--timeout DURATION bounds each scenario (default 1m).
Exit status: 0 agreed, 1 differed, 2 bad usage or bad input.
`

const (
	statusAgreed = iota
	statusDiffered
	statusBadInput
)

var rules = map[string]uv.CheckpointRule{"node": uv.Node11, "node10": uv.Node10, "browser": uv.Browser}

var (
	errDiffered = errors.New("traces differ")
	errTimeout  = errors.New("the scenario did not end")
)

type usageError string

func (e usageError) Error() string { return string(e) + "\n\n" + usage }

func main() { os.Exit(execute(os.Args[1:], os.Stdout, os.Stderr)) }

func execute(args []string, stdout, stderr io.Writer) (status int) {
	err := dispatch(args, stdout)
	switch {
	case err == nil:
		return statusAgreed
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(stdout, usage)
		return statusAgreed
	case errors.Is(err, errDiffered):
		return statusDiffered
	}
	fmt.Fprintln(stderr, "loopcheck:", err)
	if errors.Is(err, errTimeout) {
		return statusDiffered
	}
	return statusBadInput
}

func dispatch(args []string, stdout io.Writer) error {
	c, err := parseCommand(args)
	if err != nil {
		return err
	}
	switch c.name {
	case "run":
		return c.run(stdout)
	case "check":
		return c.check(stdout)
	case "help":
		return flag.ErrHelp
	}
	return usageError(fmt.Sprintf("unknown command %q", c.name))
}

type command struct {
	name    string
	paths   []string
	rule    uv.CheckpointRule
	timeout time.Duration
}

func parseCommand(args []string) (*command, error) {
	c := new(command)
	flags := flag.NewFlagSet("loopcheck", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	mode := flags.String("mode", "node", "")
	flags.DurationVar(&c.timeout, "timeout", time.Minute, "")

	// Flags may come before, between or after the other words.
	var words []string
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, usageError(err.Error())
		}
		if flags.NArg() == 0 {
			break
		}
		words, args = append(words, flags.Arg(0)), flags.Args()[1:]
	}
	var known bool
	switch c.rule, known = rules[*mode]; {
	case len(words) == 0:
		return nil, usageError("no command")
	case !known:
		return nil, usageError(fmt.Sprintf("unknown mode %q", *mode))
	case c.timeout <= 0:
		return nil, usageError("the timeout must be above zero")
	}
	c.name, c.paths = words[0], words[1:]
	return c, nil
}

func (c *command) run(stdout io.Writer) error {
	if len(c.paths) != 1 {
		return usageError("run takes one file")
	}
	scenarios, err := looptest.Load(c.paths[0])
	if err != nil {
		return err
	}
	if len(scenarios) != 1 {
		return fmt.Errorf("%s has %d scenarios, and run takes one; use check", c.paths[0], len(scenarios))
	}
	var writeErr error
	err = c.interpret(scenarios[0], func(line string) {
		if writeErr == nil {
			_, writeErr = fmt.Fprintln(stdout, line)
		}
	})
	return errors.Join(err, writeErr)
}

func (c *command) interpret(s *looptest.Scenario, emit func(line string)) error {
	cause := fmt.Errorf("%v: %w within %v", s.Place, errTimeout, c.timeout)
	ctx, cancel := context.WithTimeoutCause(context.Background(), c.timeout, cause)
	defer cancel()
	return s.Run(ctx, adapter.Runner(c.rule), emit)
}

// Loopcheck runs ordering scenarios on go-libuv's loop, and compares other event
// loops with it.
//
// Usage:
//
//	loopcheck run [--mode node|node10|browser] [--explain] FILE
//	loopcheck check [--against CMD] [--cases node|libuv] [PATH...]
//	loopcheck fuzz [--against CMD] [--node PATH] [--seed N] [--count N] [--jobs N]
//
// run prints a scenario's trace, one line per event. check compares traces with
// those that the scenarios record. fuzz compares CMD with this loop on random
// scenarios, or either of them with Node, and shrinks the first that differs.
// "loopcheck help" lists the options.
//
// The exit status is 0 if all agreed, 1 if any differed or did not end, and 2
// for bad usage or bad input. docs/scenarios.md describes the files, and
// docs/cross-checking.md what CMD must do.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

const usage = `usage:
  loopcheck run FILE                        print a scenario's trace
  loopcheck check [--against CMD] PATH...   compare traces with the recorded ones
  loopcheck fuzz --against CMD              compare CMD with this loop on random scenarios

A PATH is a .json file, a .jsonl file or a folder of them. CMD is a shell command
that takes a scenario file as its last argument and prints the trace.

  --mode MODE          node, node10 or browser: where checkpoints fall
  --timeout DURATION   the time for each scenario (default 1m)
  --explain            run: give each line's iteration, phase and queue
  --cases LEVEL        check: the built-in cases of node or libuv
  --libuv144           check: expect libuv 1.44's order of CMD
  --seed N             fuzz: the first seed (default 1)
  --count N            fuzz: how many scenarios (default 100)
  --node PATH          fuzz: compare with this Node, 22 or later, and not with this loop;
                       without --against, compare this loop with it
  --jobs N             fuzz: how many scenarios run at once (default 8; 1 with --against)
  --without LIST       fuzz: features to leave out, such as tick,unref
  --json               check, fuzz: print the report as JSON

Exit status: 0 agreed, 1 differed, 2 bad usage or bad input.
`

const (
	statusAgreed = iota
	statusDiffered
	statusBadInput
)

var (
	errDiffered = errors.New("traces differ")
	errTimeout  = errors.New("the scenario did not end")
)

type usageError string

func (e usageError) Error() string { return string(e) + "\n\n" + usage }

func main() {
	// CMD has a process group of its own, which Ctrl-C does not reach.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	c, err := parseCommand(args)
	if err == nil {
		c.stdout, c.stderr = stdout, stderr
		err = verbs[c.name].do(c, ctx)
	}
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

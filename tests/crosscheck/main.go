// Crosscheck runs the cases on go-libuv and on goja_nodejs's eventloop,
// and prints the tables of docs/cross-checking.md.
//
// It is a module of its own, to keep goja out of users' go.sum.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/go-libuv/libuv/internal/adapter"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
)

var loops = []struct {
	name   string
	runner looptest.Runner
}{
	{"go-libuv", adapter.Runner(uv.Node11)},
	{"goja_nodejs", runGoja},
}

func main() {
	runs := flag.Int("runs", 20, "how often to run each case, as a loop may race")
	show := flag.Bool("show", false, "also show a difference for each case that fails")
	flag.Parse()
	if err := printTables(context.Background(), os.Stdout, *runs, *show); err != nil {
		log.Fatal(err)
	}
}

// A tally is how one loop did on one case.
type tally struct {
	unsupported bool
	failures    int
	failure     looptest.Result
}

// timeout is short for a recorded case. Those take milliseconds, but a loop that
// keeps a delay of 24 days uses up the timeout in every run.
func timeout(s *looptest.Scenario) time.Duration {
	if s.IsCheck() {
		return 10 * time.Second
	}
	return 2 * time.Second
}

func count(ctx context.Context, runner looptest.Runner, s *looptest.Scenario, runs int) (t tally, err error) {
	for range runs {
		report, err := looptest.Check(ctx, runner, []*looptest.Scenario{s}, looptest.WithTimeout(timeout(s)))
		if err != nil {
			return t, err
		}
		switch report[0].Status {
		case looptest.Unsupported:
			return tally{unsupported: true}, nil
		case looptest.Failed:
			t.failures, t.failure = t.failures+1, report[0]
		}
	}
	return t, nil
}

func printTables(ctx context.Context, w io.Writer, runs int, show bool) error {
	if runs < 1 {
		return errors.New("runs must be above zero")
	}
	var failing []tally
	var names []string
	fmt.Fprintln(w, "| Loop | Always passes | Sometimes fails | Always fails | Unsupported |\n|---|---|---|---|---|")
	for _, loop := range loops {
		var always, sometimes, never, unsupported int
		for _, s := range looptest.Cases() {
			t, err := count(ctx, loop.runner, s, runs)
			switch {
			case err != nil:
				return err
			case t.unsupported:
				unsupported++
			case t.failures == 0:
				always++
			case t.failures < runs:
				sometimes++
			default:
				never++
			}
			if t.failures > 0 {
				failing, names = append(failing, t), append(names, loop.name)
			}
		}
		fmt.Fprintf(w, "| %s | %d | %d | %d | %d |\n", loop.name, always, sometimes, never, unsupported)
	}
	fmt.Fprintf(w, "\n| Loop | Case | Failures in %d | Node's rule |\n|---|---|---|---|\n", runs)
	for i, t := range failing {
		s := t.failure.Scenario
		fmt.Fprintf(w, "| %s | `%s` | %d | %s |\n", names[i], s.Name, t.failures, s.About)
	}
	for _, t := range failing {
		if show {
			fmt.Fprintf(w, "\n%v\n", t.failure)
		}
	}
	return nil
}

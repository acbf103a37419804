package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-libuv/libuv/internal/adapter"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
	"github.com/go-libuv/libuv/uv/monitor"
)

func (c *command) run(ctx context.Context) error {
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
	s := scenarios[0]
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("%v: %w within %v", s.Place, errTimeout, c.timeout))
	defer cancel()
	var writeErr error
	emit := func(line string) {
		if writeErr == nil {
			_, writeErr = fmt.Fprintln(c.stdout, line)
		}
	}
	if c.explain {
		err = c.runExplained(ctx, s, emit)
	} else {
		err = thisLoop{c.rule}.Run(ctx, s, emit)
	}
	return errors.Join(err, writeErr)
}

// runExplained puts the loop's position before each line.
func (c *command) runExplained(ctx context.Context, s *looptest.Scenario, emit func(line string)) error {
	if s.IsLibuv() {
		return fmt.Errorf("%v: --explain takes a scenario at Node's level, and this is at libuv's", s.Place)
	}
	var loop *uv.Loop
	runner := func(ctx context.Context, main func(looptest.Loop)) error {
		return adapter.Runner(c.rule)(ctx, func(l looptest.Loop) {
			loop = adapter.Unwrap(l)
			main(l)
		})
	}
	const row = "%9v  %-10v  %-9v  %s"
	emit(fmt.Sprintf(row, "iteration", "phase", "queue", "line"))
	return s.Run(ctx, runner, func(line string) {
		at := monitor.Where(loop)
		emit(fmt.Sprintf(row, at.Iteration, at.Phase, at.Queue, line))
	})
}

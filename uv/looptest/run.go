package looptest

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
)

// Run interprets the scenario on a loop that runner makes, and passes each line
// of its trace to emit. It returns a [*MalformedError] if an id is used before
// its op has run, or if the scenario passes a limit such as [MaxSteps]. Unlike
// [Check], it does not contain a loop that hangs.
func (s *Scenario) Run(ctx context.Context, runner Runner, emit func(line string)) error {
	if s.libuv {
		return fmt.Errorf("%v: libuv's level needs a looptest.LibuvRunner: %w", s.Place, errors.ErrUnsupported)
	}
	if s.IsCheck() {
		return s.runCheck(ctx, runner, emit)
	}
	if s.hasExitCode() {
		runner = s.printingExitCode(runner, emit)
	}
	return interpret(ctx, s, emit, runner, func(in *interpreter, loop Loop) {
		in.loop = loop
		in.guard(in.listen)
		in.call(s.main, undefined)
	})
}

// printingExitCode ends the trace with the loop's exit code, unless that is 0.
func (s *Scenario) printingExitCode(runner Runner, emit func(line string)) Runner {
	return func(ctx context.Context, main func(Loop)) error {
		var made atomic.Pointer[Loop]
		made.Store(new(Loop))
		err := runner(ctx, func(loop Loop) {
			made.Store(&loop)
			main(loop)
		})
		exits, ok := (*made.Load()).(Exits)
		switch {
		case !ok || ctx.Err() != nil:
			return err
		case exits.ExitCode() != 0:
			emit(exitLine(exits.ExitCode()))
		case !s.fatal: // where an exit listener may have cleared an error's code
			return err
		}
		return nil
	}
}

func exitLine(code int) string { return fmt.Sprint("exitCode ", code) }

// Run makes a Runner a [Subject]. A scenario at libuv's level is unsupported.
func (r Runner) Run(ctx context.Context, s *Scenario, emit func(line string)) error {
	return s.Run(ctx, r, emit)
}

// Trace is [Scenario.Run] that returns the lines.
func (s *Scenario) Trace(ctx context.Context, runner Runner) ([]string, error) {
	trace := []string{}
	err := s.Run(ctx, runner, func(line string) { trace = append(trace, line) })
	return trace, err
}

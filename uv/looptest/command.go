package looptest

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
)

// ExitUnsupported is the exit status of a [Command] that lacks something that a
// scenario uses. It is the one that Automake and Meson take for a skipped test.
const ExitUnsupported = 77

// Command is a program in any language. It gets a file with one scenario as a
// further argument, prints the trace and exits with 0, or with the scenario's own
// exit code. Scenarios of version 2 are unsupported unless it gets a small one
// right, so a program for version 1 need not know of them.
func Command(name string, args ...string) Subject {
	return &command{program: program{name, args, "scenario.json", func(s *Scenario) (string, error) {
		text, err := s.MarshalJSON()
		return string(text) + "\n", err
	}}}
}

type command struct {
	program
	version atomic.Int32 // of the format that it reads, or 0 until that is known
}

func (c *command) Run(ctx context.Context, s *Scenario, emit func(line string)) error {
	if s.Version() > 1 && c.version.Load() == 0 {
		if err := c.findVersion(ctx); err != nil {
			return err
		}
	}
	if s.Version() > 1 && c.version.Load() == 1 {
		return fmt.Errorf("the program does not read format version 2: %w", errors.ErrUnsupported)
	}
	return c.program.Run(ctx, s, emit)
}

func (c *command) findVersion(ctx context.Context) error {
	const probe = `{"version": 2, "main": [{"op": "repeat", "times": 2, "do": [{"op": "log", "text": "again"}]}]}`
	lines := 0
	err := c.program.Run(ctx, mustParse("probe", []byte(probe))[0], func(string) { lines++ })
	if err := fatalError(ctx, err); err != nil {
		return err
	}
	if err == nil && lines == 2 {
		c.version.Store(2)
	} else {
		c.version.Store(1)
	}
	return nil
}

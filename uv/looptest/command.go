package looptest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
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
	if err := fatal(ctx, err); err != nil {
		return err
	}
	if err == nil && lines == 2 {
		c.version.Store(2)
	} else {
		c.version.Store(1)
	}
	return nil
}

type program struct {
	name   string
	args   []string
	file   string
	source func(*Scenario) (string, error)
}

// errCannotRun ends a whole check, as no scenario would fare better.
var errCannotRun = errors.New("cannot run the program")

func (p *program) Run(ctx context.Context, s *Scenario, emit func(line string)) error {
	source, err := p.source(s)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp("", "*-"+p.file)
	if err != nil {
		return fmt.Errorf("%w: %w", errCannotRun, err)
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(source)
	if err := cmp.Or(err, file.Close()); err != nil {
		return fmt.Errorf("%w: %w", errCannotRun, err)
	}

	stdout, stderr := &lineWriter{emit: emit}, new(excerpt)
	cmd := exec.CommandContext(ctx, p.name, slices.Concat(p.args, []string{file.Name()})...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, 2*grace
	cancelWithChildren(cmd)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%w: %w", errCannotRun, err)
	}
	err = cmd.Wait()
	stdout.flush()
	if errors.Is(err, exec.ErrWaitDelay) {
		_ = cmd.Cancel()
		return errors.New("the program left a child behind that holds its output")
	}
	status := cmd.ProcessState.ExitCode()
	if 0 < status && status <= maxExitCode && s.hasExitCode() {
		emit(exitLine(status))
		return nil
	}
	switch status {
	case 0:
		return err
	case ExitUnsupported:
		err = errors.ErrUnsupported
	case 126, 127: // a shell's, for a program that it cannot run or find
		err = errCannotRun
	}
	if complaint := strings.TrimSpace(string(*stderr)); complaint != "" {
		return fmt.Errorf("%w: %s", err, complaint)
	}
	return err
}

// A lineWriter emits each line that is written to it.
type lineWriter struct {
	emit    func(string)
	partial []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		w.partial = append(w.partial, line...)
		if line[len(line)-1] == '\n' || len(w.partial) > MaxFileSize {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if len(w.partial) > 0 {
		w.emit(string(bytes.TrimSuffix(w.partial, []byte("\n"))))
		w.partial = w.partial[:0]
	}
}

// An excerpt keeps the start of what is written to it.
type excerpt []byte

func (e *excerpt) Write(p []byte) (int, error) {
	const size = 4 << 10
	*e = append(*e, p[:min(len(p), size-len(*e))]...)
	return len(p), nil
}

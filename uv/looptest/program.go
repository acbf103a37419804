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
)

// A program is started once for each scenario, with a file that holds it.
type program struct {
	name   string
	args   []string
	file   string // the end of the file's name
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
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, 2*stopGrace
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

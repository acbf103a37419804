package looptest

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"
)

// A checkCase is a case that is written in Go, because what it asks is no trace.
type checkCase struct {
	name, about string
	main        func(*trial)
}

// held is the trace of a check that found nothing wrong.
const held = "held"

// checks returns each check as a scenario with no ops.
func checks() (all []*Scenario) {
	for _, c := range slices.Concat(timeChecks, livenessChecks, ioChecks, threadChecks, sizeChecks) {
		all = append(all, &Scenario{Name: c.name, About: c.about, Place: Place{File: c.name}, Expect: []string{held}, check: c.main})
	}
	return all
}

// IsCheck reports whether the scenario is one of the cases that are written in
// Go, such as that a waiting loop does not spin. It has no ops, so only a
// subject that calls [Scenario.Run], as a [Runner] does, supports it.
func (s *Scenario) IsCheck() bool { return s.check != nil }

// A trial is one run of a check on a new loop.
type trial struct {
	in      *interpreter
	attempt int // counts from 1 under Check, and is otherwise 0
	atEnd   func()
}

func (s *Scenario) runCheck(ctx context.Context, runner Runner, emit func(string)) error {
	t := &trial{atEnd: func() {}}
	t.attempt, _ = ctx.Value(attemptKey{}).(int)
	err := interpret(ctx, s, emit, func(ctx context.Context, main func(Loop)) error {
		err := runner(ctx, main)
		if err == nil && t.in != nil {
			t.callback(t.atEnd)()
		}
		return err
	}, func(in *interpreter, loop Loop) {
		t.in, in.loop = in, loop
		in.guard(func() { s.check(t) })
	})
	// A doubt proves nothing where nobody makes further attempts.
	if _, doubtful := errors.AsType[*doubt](err); err == nil || doubtful && t.attempt == 0 {
		emit(held)
		return nil
	}
	return err
}

// callback makes fn safe to hand to the loop. Once the trial has a verdict it
// does nothing, so chains of callbacks end.
func (t *trial) callback(fn func()) func() {
	return func() {
		if t.in.ctx.Err() == nil {
			t.in.guard(fn)
		}
	}
}

// require ends the trial with a failure unless ok.
func (t *trial) require(ok bool, format string, args ...any) {
	if !ok {
		panic(abort{fmt.Errorf(format, args...)})
	}
}

// doubt ends the trial with a failure that a stall of the machine, of the given
// length, would explain. So a check times one step, and never a series of them,
// whose stalls would add up.
func (t *trial) doubt(stall time.Duration, format string, args ...any) {
	panic(abort{&doubt{stall, fmt.Sprintf(format, args...)}})
}

// feature returns an optional interface, or ends the trial as unsupported.
func feature[T any](of any) T {
	found, ok := of.(T)
	if !ok {
		panic(abort{fmt.Errorf("it needs looptest.%s: %w", reflect.TypeFor[T]().Name(), errors.ErrUnsupported)})
	}
	return found
}

func has[T any](t *trial) bool {
	_, ok := t.in.loop.(T)
	return ok
}

// needRealTime ends the trial as unsupported if the loop has its own clock.
func (t *trial) needRealTime() {
	if has[Blocker](t) {
		panic(abort{fmt.Errorf("it needs a loop on the real clock: %w", errors.ErrUnsupported)})
	}
}

// block keeps the loop's goroutine for at least d, by the loop's clock.
func (t *trial) block(d time.Duration) {
	if clock, ok := t.in.loop.(Blocker); ok {
		clock.Block(d)
	} else {
		time.Sleep(d)
	}
}

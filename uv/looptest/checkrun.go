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
	main        func(*checkRun)
}

// passedLine is the trace of a check that found nothing wrong.
const passedLine = "held"

// checks returns each check as a scenario with no ops.
func checks() (all []*Scenario) {
	for _, c := range slices.Concat(timeChecks, livenessChecks, ioChecks, threadChecks, sizeChecks) {
		all = append(all, &Scenario{Name: c.name, About: c.about, Place: Place{File: c.name}, Expect: []string{passedLine}, check: c.main})
	}
	return all
}

// IsCheck reports whether the scenario is one of the cases that are written in
// Go, such as that a waiting loop does not spin. It has no ops, so only a
// subject that calls [Scenario.Run], as a [Runner] does, supports it.
func (s *Scenario) IsCheck() bool { return s.check != nil }

// A checkRun is one attempt at a check, on a new loop.
type checkRun struct {
	in      *interpreter
	attempt int    // counts from 1 under Check, and is otherwise 0
	atEnd   func() // runs once the loop has ended
}

func (s *Scenario) runCheck(ctx context.Context, runner Runner, emit func(string)) error {
	t := &checkRun{atEnd: func() {}}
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
	// One miss of timing proves nothing, and outside Check no attempt follows it.
	_, missed := errors.AsType[*timingMiss](err)
	if err == nil || missed && t.attempt == 0 {
		emit(passedLine)
		return nil
	}
	return err
}

// callback makes fn safe to hand to the loop. Once the check has failed it
// does nothing, so chains of callbacks end.
func (t *checkRun) callback(fn func()) func() {
	return func() {
		if t.in.ctx.Err() == nil {
			t.in.guard(fn)
		}
	}
}

// require ends the run with a failure unless ok.
func (t *checkRun) require(ok bool, format string, args ...any) {
	if !ok {
		panic(abort{fmt.Errorf(format, args...)})
	}
}

// miss ends the run with a [timingMiss] that a stall of the given length would
// explain. Time one step, and never a series of them, whose stalls would add up.
func (t *checkRun) miss(lateness time.Duration, format string, args ...any) {
	panic(abort{&timingMiss{lateness, fmt.Sprintf(format, args...)}})
}

// feature returns an optional interface, or ends the run as unsupported.
func feature[T any](of any) T {
	found, ok := of.(T)
	if !ok {
		panic(abort{fmt.Errorf("it needs looptest.%s: %w", reflect.TypeFor[T]().Name(), errors.ErrUnsupported)})
	}
	return found
}

func has[T any](t *checkRun) bool {
	_, ok := t.in.loop.(T)
	return ok
}

// needRealTime ends the run as unsupported if the loop has its own clock.
func (t *checkRun) needRealTime() {
	if has[Blocker](t) {
		panic(abort{fmt.Errorf("it needs a loop on the real clock: %w", errors.ErrUnsupported)})
	}
}

// block keeps the loop's goroutine for at least d, by the loop's clock.
func (t *checkRun) block(d time.Duration) {
	if clock, ok := t.in.loop.(Blocker); ok {
		clock.Block(d)
	} else {
		time.Sleep(d)
	}
}

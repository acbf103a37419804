package looptest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"
)

// undefined is the value of what has none.
const undefined = "undefined"

var (
	errNoMain  = errors.New("the runner returned without calling main")
	errNilLoop = errors.New("the runner called main with a nil loop")
)

// Run interprets the scenario on a loop that runner makes, and passes each line
// of its trace to emit. It returns a [*MalformedError] if an id is used before
// its op has run. Unlike [Check], it does not contain a loop that hangs.
func (s *Scenario) Run(ctx context.Context, runner Runner, emit func(line string)) error {
	if s.libuv {
		return fmt.Errorf("%v: libuv's level needs a looptest.LibuvRunner: %w", s.Place, errors.ErrUnsupported)
	}
	return interpret(ctx, emit, runner, func(in *interpreter, loop Loop) {
		in.loop = loop
		if reports, ok := loop.(Reports); ok {
			reports.OnUncaught(in.report("uncaughtException"))
			reports.OnUnhandledRejection(in.report("unhandledRejection"))
			reports.OnRejectionHandled(in.report("rejectionHandled"))
		}
		in.callback(s.main)()
	})
}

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

type interpreter struct {
	ctx    context.Context // once it has ended, no further op runs
	cancel context.CancelCauseFunc
	emit   func(string)

	loop      Loop
	scheduled table[Scheduled]
	promises  table[Promise]
	resolvers table[func(Outcome)]

	libuv   LibuvLoop
	handles table[*openHandle]
	freeing bool // main has returned, and callbacks are no part of the trace
}

// interpret has a runner of either level call main, with a new interpreter.
func interpret[L any](ctx context.Context, emit func(string), runner func(context.Context, func(L)) error, main func(*interpreter, L)) error {
	in := &interpreter{emit: emit}
	in.ctx, in.cancel = context.WithCancelCause(ctx)
	defer in.cancel(nil)
	var began atomic.Bool
	err := runner(in.ctx, func(loop L) {
		if began.Store(true); any(loop) == nil {
			in.end(errNilLoop)
		} else {
			main(in, loop)
		}
	})
	if err == nil && !began.Load() {
		err = errNoMain
	}
	return cmp.Or(context.Cause(in.ctx), err)
}

func (in *interpreter) report(event string) func(Reason) {
	return func(reason Reason) {
		if in.ctx.Err() == nil {
			in.emit(event + " " + string(reason))
		}
	}
}

// run runs a list of ops with a current value. await is nil outside a task.
func (in *interpreter) run(list []*op, value string, await func(Promise) Outcome) (outcome Outcome) {
	awaiting := false
	defer func() {
		// A loop may unwind a suspended task with a panic of its own.
		if !awaiting {
			in.contain(recover())
		}
	}()
	for _, o := range list {
		if in.ctx.Err() != nil || in.freeing {
			break
		}
		if o.rejects() {
			need[Reports](in.loop, o)
		}
		switch o.name {
		case "throw":
			return Outcome{Value: o.reason, Thrown: true}
		case "return":
			return in.operand(o)
		case "await":
			promise := in.awaitable(o)
			awaiting = true
			awaited := await(promise)
			awaiting = false
			if value = awaited.Value; awaited.Thrown && o.catch != nil {
				awaited = in.run(o.catch, value, nil)
			}
			if awaited.Thrown {
				return awaited
			}
		case "log":
			in.log(o, value)
		case "busy":
			in.busy(duration(o.ms))
		default:
			if o.isLibuv() {
				check(in.libuvStep(o), o)
			} else {
				in.step(o)
			}
		}
	}
	return Outcome{Value: undefined}
}

func (in *interpreter) log(o *op, value string) {
	if o.showValue {
		in.emit(o.text + " " + value)
	} else {
		in.emit(o.text)
	}
}

func (in *interpreter) callback(list []*op) func() {
	return func() {
		if outcome := in.run(list, undefined, nil); outcome.Thrown {
			panic(Reason(outcome.Value))
		}
	}
}

func (in *interpreter) step(o *op) {
	switch o.name {
	case "tick":
		need[Ticks](in.loop, o).NextTick(in.callback(o.do))
	case "microtask":
		need[Microtasks](in.loop, o).QueueMicrotask(in.callback(o.do))
	case "timeout":
		in.track(o, in.loop.SetTimeout(duration(o.ms), in.callback(o.do)))
	case "interval":
		in.track(o, in.interval(o))
	case "immediate":
		in.track(o, need[Immediates](in.loop, o).SetImmediate(in.callback(o.do)))
	case "clear":
		in.scheduled.lookup(o.id, o).Stop()
	case "refresh":
		need[Refreshable](in.scheduled.lookup(o.id, o), o).Refresh()
	case "io":
		check(need[IO](in.loop, o).Stat(in.callback(o.do)), o)
	case "close":
		check(need[Closes](in.loop, o).CloseHandle(in.callback(o.do)), o)
	case "beforeExit":
		need[ExitHooks](in.loop, o).OnceBeforeExit(in.callback(o.do))
	case "exit":
		need[ExitHooks](in.loop, o).OnceExit(in.callback(o.do))
	case "resolve":
		in.resolvers.lookup(o.id, o)(in.operand(o))
	case "reject":
		in.resolvers.lookup(o.id, o)(Outcome{Value: o.reason, Thrown: true})
	default:
		if promise := in.makePromise(o); o.id != "" {
			in.promises.bind(o.id, promise)
		}
	}
}

func (in *interpreter) track(o *op, scheduled Scheduled) {
	if o.unref {
		need[Unreferable](scheduled, o).Unref()
	}
	if o.id != "" {
		in.scheduled.bind(o.id, scheduled)
	}
}

func (in *interpreter) interval(o *op) (timer Scheduled) {
	timer = need[Intervals](in.loop, o).SetInterval(duration(o.ms), in.counted(o, func() { timer.Stop() }))
	return timer
}

// counted is the callback of an op that repeats, and stops at its last run.
func (in *interpreter) counted(o *op, stop func()) func() {
	runs, do := 0, in.callback(o.do)
	return func() {
		if runs++; runs == o.times || in.ctx.Err() != nil {
			in.guard(stop)
		}
		do()
	}
}

func duration(ms float64) time.Duration {
	const limit = math.MaxInt64 / 2 // any delay this long is out of range
	return time.Duration(min(max(ms*float64(time.Millisecond), -limit), limit))
}

// busy spins, because a sleep lasts too much longer than it is asked to.
func (in *interpreter) busy(d time.Duration) {
	if clock, ok := in.loop.(Blocker); ok {
		clock.Block(max(d, 0))
		return
	}
	for start, spent := time.Now(), time.Duration(0); spent < d && in.ctx.Err() == nil; {
		spent = time.Since(start)
	}
}

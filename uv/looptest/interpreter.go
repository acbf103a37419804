package looptest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"
)

// undefined is the value of what has none.
const undefined = "undefined"

// Run interprets the scenario on a loop that runner makes, and passes each line
// of its trace to emit. It returns a [*MalformedError] if an id is used before
// its op has run.
func (s *Scenario) Run(ctx context.Context, runner Runner, emit func(line string)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	in := &interpreter{
		emit: emit, cancel: cancel,
		scheduled: map[string]Scheduled{},
		promises:  map[string]Promise{},
		resolvers: map[string]func(Outcome){},
	}
	err := runner(ctx, func(loop Loop) {
		in.loop = loop
		if reports, ok := loop.(Reports); ok {
			reports.OnUncaught(in.report("uncaughtException"))
			reports.OnUnhandledRejection(in.report("unhandledRejection"))
			reports.OnRejectionHandled(in.report("rejectionHandled"))
		}
		in.callback(s.main)()
	})
	return cmp.Or(in.err, err)
}

// Trace is [Scenario.Run] that returns the lines.
func (s *Scenario) Trace(ctx context.Context, runner Runner) ([]string, error) {
	trace := []string{}
	err := s.Run(ctx, runner, func(line string) { trace = append(trace, line) })
	return trace, err
}

type interpreter struct {
	loop   Loop
	emit   func(string)
	cancel func()
	err    error // once set, no further op runs

	scheduled map[string]Scheduled
	promises  map[string]Promise
	resolvers map[string]func(Outcome)
}

// abort is the panic that ends an op which cannot be carried out.
type abort struct{ err error }

func (in *interpreter) report(event string) func(Reason) {
	return func(reason Reason) {
		if in.err == nil {
			in.emit(event + " " + string(reason))
		}
	}
}

// need returns an optional interface of the loop or of one of its values.
func need[T any](of any, o *op) T {
	feature, ok := of.(T)
	if !ok {
		name := reflect.TypeFor[T]().Name()
		panic(abort{fmt.Errorf("%v: %s needs looptest.%s: %w", o.place, o.name, name, errors.ErrUnsupported)})
	}
	return feature
}

func lookup[T any](table map[string]T, id string, o *op) T {
	value, ok := table[id]
	if !ok {
		panic(abort{malformed(o.place, "id %q is used before its op has run", id)})
	}
	return value
}

func check(err error, o *op) {
	if err != nil {
		panic(abort{fmt.Errorf("%v: %s: %w", o.place, o.name, err)})
	}
}

// run runs a list of ops with a current value. await is nil outside a task.
func (in *interpreter) run(list []*op, value string, await func(Promise) Outcome) (outcome Outcome) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case abort:
			in.err = cmp.Or(in.err, value.err)
			in.cancel()
		default:
			panic(value)
		}
	}()
	for _, o := range list {
		if in.err != nil {
			break
		}
		switch o.name {
		case "throw":
			need[Reports](in.loop, o)
			return Outcome{Value: o.reason, Thrown: true}
		case "return":
			return in.operand(o)
		case "await":
			awaited := await(in.awaitable(o))
			if value = awaited.Value; awaited.Thrown && o.catch != nil {
				awaited = in.run(o.catch, value, nil)
			}
			if awaited.Thrown {
				return awaited
			}
		case "log":
			in.log(o, value)
		default:
			in.step(o)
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
		lookup(in.scheduled, o.id, o).Stop()
	case "refresh":
		need[Refreshable](lookup(in.scheduled, o.id, o), o).Refresh()
	case "busy":
		busy(duration(o.ms))
	case "io":
		check(need[IO](in.loop, o).Stat(in.callback(o.do)), o)
	case "close":
		check(need[Closes](in.loop, o).CloseHandle(in.callback(o.do)), o)
	case "beforeExit":
		need[ExitHooks](in.loop, o).OnceBeforeExit(in.callback(o.do))
	case "exit":
		need[ExitHooks](in.loop, o).OnceExit(in.callback(o.do))
	case "resolve":
		lookup(in.resolvers, o.id, o)(in.operand(o))
	case "reject":
		need[Reports](in.loop, o)
		lookup(in.resolvers, o.id, o)(Outcome{Value: o.reason, Thrown: true})
	default:
		if promise := in.makePromise(o); o.id != "" {
			in.promises[o.id] = promise
		}
	}
}

func (in *interpreter) track(o *op, scheduled Scheduled) {
	if o.unref {
		need[Unreferable](scheduled, o).Unref()
	}
	if o.id != "" {
		in.scheduled[o.id] = scheduled
	}
}

func (in *interpreter) interval(o *op) (timer Scheduled) {
	runs, do := 0, in.callback(o.do)
	timer = need[Intervals](in.loop, o).SetInterval(duration(o.ms), func() {
		if runs++; runs == o.times || in.err != nil {
			timer.Stop()
		}
		do()
	})
	return timer
}

func duration(ms float64) time.Duration {
	const limit = math.MaxInt64 / 2 // any delay this long is out of range
	return time.Duration(min(max(ms*float64(time.Millisecond), -limit), limit))
}

// busy spins, because a sleep lasts too much longer than it is asked to.
func busy(d time.Duration) {
	for start, spent := time.Now(), time.Duration(0); spent < d; {
		spent = time.Since(start)
	}
}

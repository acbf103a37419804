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

type interpreter struct {
	limits
	ctx      context.Context // once it has ended, no further op runs
	cancel   context.CancelCauseFunc
	scenario *Scenario
	emit     func(string)
	began    time.Time

	loop      Loop
	scheduled table[Scheduled]
	promises  table[sized[Promise]]
	resolvers table[sized[func(Outcome)]]
	marks     table[time.Duration]
	listeners listeners
	stops     atomic.Int64 // how many stop ops have run

	libuv   LibuvLoop
	handles table[*openHandle]
	freeing bool // main has returned, so callbacks are no longer part of the trace
}

// interpret has a runner of either level call main, with a new interpreter.
func interpret[L any](ctx context.Context, s *Scenario, emit func(string), runner func(context.Context, func(L)) error, main func(*interpreter, L)) error {
	in := &interpreter{scenario: s, emit: emit, began: time.Now()}
	in.start(s)
	in.ctx, in.cancel = context.WithCancelCause(ctx)
	defer in.cancel(nil)
	var began atomic.Bool
	err := runner(in.ctx, func(loop L) {
		began.Store(true)
		if any(loop) == nil {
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

// A frame is what a list of ops runs with.
type frame struct {
	value  string                // the current value
	await  func(Promise) Outcome // nil outside a task
	result *valueSize            // of the promise that the list decides, or nil
}

func (in *interpreter) run(list []*op, f frame) (outcome Outcome) {
	awaiting := false
	defer func() {
		// A loop may unwind a suspended task with a panic of its own.
		if !awaiting {
			in.endOnPanic(recover())
		}
	}()
	// A stop op abandons the lists that are running. It is up to the loop to start no others.
	stops := in.stops.Load()
	for _, o := range list {
		if !in.mayContinue(stops) {
			break
		}
		in.steps.spend(1+len(o.of), o.place)
		if o.rejects() {
			need[Reports](in.loop, o)
		}
		switch o.name {
		case "throw", "return":
			return in.operand(o, f.result)
		case "await":
			promise := in.awaitable(o, f.result)
			awaiting = true
			outcome = f.await(promise)
			awaiting, stops, f.value = false, in.stops.Load(), outcome.Value
			if outcome.Thrown && o.catch != nil {
				outcome = in.run(o.catch, f)
			}
		case "repeat":
			for i := 0; i < o.times && !outcome.Thrown && in.mayContinue(stops); i++ {
				in.steps.spend(1, o.place)
				outcome = in.run(o.do, f)
			}
		case "context":
			outcome = in.runInContext(o, f)
		case "log":
			in.log(o, f.value)
		case "busy":
			in.busy(duration(o.ms))
		default:
			if o.isLibuv() {
				check(in.libuvStep(o), o)
			} else {
				in.step(o)
			}
		}
		if outcome.Thrown {
			return outcome
		}
	}
	return Outcome{Value: undefined}
}

func (in *interpreter) mayContinue(stops int64) bool {
	return in.ctx.Err() == nil && !in.freeing && in.stops.Load() == stops
}

func (in *interpreter) runInContext(o *op, f frame) (outcome Outcome) {
	need[Locals](in.loop, o).RunWithLocal(o.value, func() { outcome = in.run(o.do, f) })
	return outcome
}

func (in *interpreter) log(o *op, value string) {
	line := o.text
	if o.showValue {
		line += " " + value
	}
	if o.showContext {
		local, ok := need[Locals](in.loop, o).Local()
		if !ok {
			local = undefined
		}
		line += " " + local
	}
	in.print(line, o.place)
}

// answer prints the outcome of an op that asks a question.
func (in *interpreter) answer(o *op, yes bool) { in.print(fmt.Sprint(o.text, " ", yes), o.place) }

func (in *interpreter) print(line string, place Place) {
	in.trace.spend(len(line)+1, place)
	in.emit(line)
}

// call runs a list as a callback of the loop, with a current value.
func (in *interpreter) call(list []*op, value string) {
	outcome := in.run(list, frame{value: value})
	if outcome.Thrown {
		panic(Reason(outcome.Value))
	}
}

func (in *interpreter) callback(list []*op) func() { return func() { in.call(list, undefined) } }

func duration(ms float64) time.Duration {
	const limit = math.MaxInt64 / 2 // any delay this long is out of range
	return time.Duration(min(max(ms*float64(time.Millisecond), -limit), limit))
}

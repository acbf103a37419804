package looptest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A source is a kind of code that prints a line of a trace.
type source struct {
	name  string
	phase bool   // it is called by the loop, and not by a checkpoint
	order string // the rule among its own kind
	runs  string // the rule for whether it runs at all
}

const (
	microtaskOrder = "microtasks, promise handlers and resumed tasks share one queue; " +
		"each link of a chain takes one turn of it, and adopting a promise two more"
	timerOrder     = "timers of one delay fire in the order that they were armed or refreshed, and the list that is due first runs first"
	checkpointRuns = "every callback is followed by a checkpoint, which empties both queues"
	aliveRuns      = "it runs each time that it is armed, unless it is cleared first or nothing referenced keeps the loop alive"
	reportOrder    = "a checkpoint ends by reporting rejections handled late, then unhandled ones in order of rejection"
	hookOrder      = "listeners run in the order that they were added"
	watcherOrder   = "idle, prepare and check handles run last started first"
	handleRuns     = "an active handle runs once a turn at most, and only while the loop is alive and not stopped"
)

var (
	fromScript     = &source{name: "the script", runs: "the script runs to its end unless it throws"}
	fromTick       = &source{"a tick", false, "ticks run in the order that they were queued", "a tick runs in the next checkpoint, unless exit has begun"}
	fromMicrotask  = &source{"a microtask", false, microtaskOrder, checkpointRuns}
	fromReaction   = &source{"a promise handler", false, microtaskOrder, "a promise settles once, and then calls the one handler that fits"}
	fromTask       = &source{"a resumed task", false, microtaskOrder, "a task resumes once for each await whose promise settles"}
	fromTimer      = &source{"a timer", true, timerOrder, aliveRuns}
	fromSleeper    = &source{"a task that slept", true, timerOrder, aliveRuns}
	fromImmediate  = &source{"an immediate", true, "immediates run in the order that they were queued", aliveRuns}
	fromIO         = &source{"an I/O callback", true, "a request made in an I/O callback completes in a later turn", "a request keeps the loop alive until its one callback"}
	fromClose      = &source{"a close callback", true, "the close callbacks of one turn run last closed first", "a closing handle keeps the loop alive until its one callback"}
	fromBeforeExit = &source{"a beforeExit listener", true, hookOrder, "beforeExit is emitted each time that the loop runs out of work"}
	fromExit       = &source{"an exit listener", true, hookOrder, "exit is emitted once, and a throw skips the other listeners"}
	fromUncaught   = &source{"the report of a throw", false, "callbacks that throw keep their order", "a throw that escapes a callback is reported once, and the loop goes on"}
	fromRejection  = &source{"the report of a rejection", false, reportOrder, "a rejection is reported if it has no handler at the end of a checkpoint, and again when it gains one"}
	fromRawTimer   = &source{"a timer handle", true, "timers fire by deadline on the loop's cached clock, and then in the order that they were started", handleRuns}
	fromIdle       = &source{"an idle handle", true, watcherOrder, handleRuns}
	fromPrepare    = &source{"a prepare handle", true, watcherOrder, handleRuns}
	fromCheck      = &source{"a check handle", true, watcherOrder, handleRuns}
	fromAsync      = &source{"an async handle", true, "async handles run in the order that they were made", "the sends before an async handle's callback merge into one call"}
	fromRun        = &source{"the return of uv_run", false, "", "uv_run reports whether a referenced active handle or a closing one is left"}
)

// sources has the ops that run their lists later.
var sources = map[string]*source{
	"tick": fromTick, "microtask": fromMicrotask, "then": fromReaction, "finally": fromReaction, "await": fromTask,
	"timeout": fromTimer, "interval": fromTimer, "immediate": fromImmediate, "io": fromIO, "close": fromClose,
	"beforeExit": fromBeforeExit, "exit": fromExit,
	"uv_timer_start": fromRawTimer, "uv_idle_start": fromIdle, "uv_prepare_start": fromPrepare,
	"uv_check_start": fromCheck, "uv_async_init": fromAsync, "uv_close": fromClose,
}

// events has the lines that no log prints, by their first word.
var events = map[string]*source{
	"uncaughtException": fromUncaught, "unhandledRejection": fromRejection, "rejectionHandled": fromRejection, "uv_run": fromRun,
}

// An origin is where a line of a trace comes from. It is zero if unknown.
type origin struct {
	*source
	log       *op
	callbacks []*op // the ops whose lists hold the log, outermost first
}

func (s *Scenario) originOf(line string) (found origin) {
	ambiguous := false
	var search func(list []*op, at origin)
	search = func(list []*op, at origin) {
		for _, o := range list {
			inner := at
			if kind := sources[o.name]; kind != nil {
				inner = origin{source: kind, callbacks: append(at.callbacks, o)}
			}
			if o.sleeps {
				inner.source = fromSleeper
			}
			switch {
			case o.name == "await": // the rest of the list is a callback too
				at = inner
			case o.name == "log" && (line == o.text && !o.showValue || o.showValue && strings.HasPrefix(line, o.text+" ")):
				if ambiguous = ambiguous || found.log != nil && found.source != at.source; found.log == nil {
					found = origin{at.source, o, slices.Clone(at.callbacks)}
				}
			}
			search(o.do, inner)
			search(o.catch, inner)
		}
	}
	search(s.main, origin{source: fromScript})
	if word, _, _ := strings.Cut(line, " "); found.log == nil || ambiguous {
		return origin{source: events[word]}
	}
	return found
}

// brokenRule puts a failure's first divergence in a sentence.
func (r Result) brokenRule() string {
	at := r.Line - 1
	if at == len(r.Got) && r.Err != nil {
		if errors.Is(r.Err, ErrTimeout) {
			return "A loop runs what is due, and ends once nothing referenced is left."
		}
		return "A loop runs a scenario to its end, with no crash and no error."
	}
	var want, got origin
	var wantLine, gotLine string
	if at < len(r.Want) {
		want, wantLine = r.Scenario.originOf(r.Want[at]), clip(r.Want[at])
	}
	if at < len(r.Got) {
		got, gotLine = r.Scenario.originOf(r.Got[at]), clip(r.Got[at])
	}
	extra := at < len(r.Got) && !slices.Contains(r.Want[at:], r.Got[at])
	lost := at < len(r.Want) && !slices.Contains(r.Got[at:], r.Want[at]) && r.Err == nil
	switch {
	case want.log != nil && want.log == got.log:
		return fmt.Sprintf("%q, from %s, has the wrong value: a promise keeps its first outcome, and passes it down the chain.", gotLine, got.name)
	case want.source == fromRun && got.source == fromRun:
		return fmt.Sprintf("%q is wrong here: %s.", gotLine, fromRun.runs)
	case extra && got.source != nil:
		return fmt.Sprintf("%q, from %s, must not appear here: %s.", gotLine, got.name, got.runs)
	case extra:
		return fmt.Sprintf("A trace has only the lines of logs and reports that run, and %q is not one.", gotLine)
	case lost && want.source != nil:
		return fmt.Sprintf("%q, from %s, is missing: %s.", wantLine, want.name, want.runs)
	case want.source != nil && got.source != nil:
		return fmt.Sprintf("%q, from %s, comes before %q, from %s: %s.", wantLine, want.name, gotLine, got.name, r.Scenario.orderRule(want, got))
	}
	return cmp.Or(r.Scenario.About, "Callbacks run in the order of the reference.")
}

// orderRule says why the first line comes before the second.
func (s *Scenario) orderRule(first, second origin) string {
	either := func(kinds ...*source) bool {
		return slices.Contains(kinds, first.source) || slices.Contains(kinds, second.source)
	}
	isMicrotask := func(o origin) bool { return o.order == microtaskOrder }
	depth := len(first.callbacks)
	switch {
	case s.libuv && either(fromScript, fromRun):
		return "callbacks run only inside uv_run, which takes one turn unless its mode is default"
	case first.log != nil && len(second.callbacks) > depth && commonPrefix(first.callbacks, second.callbacks) == depth &&
		(depth == 0 || first.callbacks[depth-1].times <= 1) && !s.libuv:
		return "code runs to its end before any callback that it schedules"
	case first.order == second.order && (first.source == second.source || isMicrotask(first) || first.order == timerOrder):
		return first.order
	case s.libuv:
		return "a turn runs idle, prepare, async, check and close callbacks, then timers; libuv 1.44 runs its timers first"
	case either(fromUncaught, fromScript):
		return "a throw is reported at once, and a callback that throws loses its checkpoint"
	case first.source == fromTick && isMicrotask(second):
		return "a checkpoint runs all ticks before any microtask"
	case isMicrotask(first) && second.source == fromTick:
		return "once microtasks have begun, ticks wait until that queue is empty"
	case !first.phase && second.phase:
		return checkpointRuns + " and reports rejections"
	case first.phase && !second.phase:
		return "a checkpoint follows the last listener of an event, and not a callback that throws"
	case either(fromRejection):
		return "rejections are reported only once ticks and microtasks have all run"
	case either(fromBeforeExit, fromExit):
		return "beforeExit waits until nothing keeps the loop alive, and exit comes last"
	}
	return "after the script come due timers; then each turn runs I/O callbacks, one batch of immediates, close callbacks and due timers"
}

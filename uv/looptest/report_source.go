package looptest

import (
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
	checkpointRuns = "every callback is followed by a checkpoint, unless it throws, and that empties both queues"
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
	fromPost       = &source{"a post", true, "posts run in the order that they were made", "a post that was accepted runs once, in a poll phase"}
	fromListener   = &source{"a listener for errors", false, hookOrder, "a listener that was added once runs directly after the next report of its kind"}
	fromExitCode   = &source{"the end of the process", true, "", "the exit code is the last one that was set, and an error that nobody handles sets 1"}
	fromClose      = &source{"a close callback", true, "the close callbacks of one turn run last closed first", "a closing handle keeps the loop alive until its one callback"}
	fromBeforeExit = &source{"a beforeExit listener", true, hookOrder, "beforeExit is emitted each time that the loop runs out of work"}
	fromExit       = &source{"an exit listener", true, hookOrder, "exit is emitted once, to the listeners that were added before it, and a throw skips the rest"}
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
	"beforeExit": fromBeforeExit, "exit": fromExit, "work": fromIO, "post": fromPost,
	"uncaughtException": fromListener, "unhandledRejection": fromListener, "rejectionHandled": fromListener,
	"uv_timer_start": fromRawTimer, "uv_idle_start": fromIdle, "uv_prepare_start": fromPrepare,
	"uv_check_start": fromCheck, "uv_async_init": fromAsync, "uv_close": fromClose,
}

// events has the lines that no log prints, by their first word.
var events = map[string]*source{
	"uncaughtException": fromUncaught, "unhandledRejection": fromRejection, "rejectionHandled": fromRejection, "uv_run": fromRun,
	"exitCode": fromExitCode,
}

// An origin is where a line of a trace comes from. It is zero if unknown.
type origin struct {
	*source
	log       *op
	callbacks []*op // the ops whose lists hold the log, outermost first
}

// callback returns the op whose callback prints the line, or nil.
func (o origin) callback() *op {
	if len(o.callbacks) == 0 {
		return nil
	}
	return o.callbacks[len(o.callbacks)-1]
}

// prints reports whether a line of a trace can be the op's.
func (o *op) prints(line string) bool {
	if o.showValue || o.showContext || o.name == "hasRef" || o.name == "elapsed" {
		return strings.HasPrefix(line, o.text+" ")
	}
	return o.name == "log" && line == o.text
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
			case o.prints(line):
				ambiguous = ambiguous || found.log != nil && found.source != at.source
				if found.log == nil {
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

package looptest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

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
	s := r.Scenario
	switch {
	case want.log != nil && want.log == got.log:
		return fmt.Sprintf("%q, from %s, %s.", gotLine, got.name, s.wrongDetail(got, r.Want[at], r.Got[at]))
	case want.source == got.source && (got.source == fromRun || got.source == fromExitCode):
		return fmt.Sprintf("%q is wrong here: %s.", gotLine, got.runs)
	case extra && got.source != nil:
		return fmt.Sprintf("%q, from %s, must not appear here: %s.", gotLine, got.name, s.whyNot(got, r.Want[:at]))
	case extra:
		return fmt.Sprintf("A trace has only the lines of logs and reports that run, and %q is not one.", gotLine)
	case lost && want.source != nil:
		return fmt.Sprintf("%q, from %s, is missing: %s.", wantLine, want.name, s.whyRuns(want, r.Want[:at]))
	case want.source != nil && got.source != nil:
		rule := cmp.Or(s.afterThrow(r.Want[:at], want, got), s.timerRule(want, got), s.orderRule(want, got))
		return fmt.Sprintf("%q, from %s, comes before %q, from %s: %s.", wantLine, want.name, gotLine, got.name, rule)
	}
	return cmp.Or(s.About, "Callbacks run in the order of the reference.")
}

// wrongDetail is for a line that is in its place, but has a wrong ending.
func (s *Scenario) wrongDetail(at origin, want, got string) string {
	o := at.log
	lastWord := func(line string) string { return line[strings.LastIndexByte(line, ' ')+1:] }
	switch {
	case o.name == "elapsed" && lastWord(want) == "true":
		return fmt.Sprintf("comes too early: at least %s ms must have passed since the mark", number(o.ms))
	case o.name == "elapsed":
		return fmt.Sprintf("comes too late: less than %s ms must have passed since the mark", number(o.ms))
	case o.name == "hasRef":
		return "has the wrong answer: hasRef follows the latest ref or unref, but is false for an immediate that has begun or was cleared"
	case o.showContext && lastWord(want) != lastWord(got):
		return "has the wrong context: a callback has that of the code that asked for it, and a timeout that has fired takes that of its refresh"
	case at.source == fromIO:
		return "has the wrong value: a request's callback gets the error of its own job, if there is one"
	case at.source == fromListener:
		return "has the wrong value: a listener gets the reason that was reported"
	}
	return "has the wrong value: " + cmp.Or(s.combinatorRule(at), "a promise keeps its first outcome, and passes it down the chain")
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
		return "a throw is reported at once, before any other callback"
	case either(fromListener):
		return fromListener.runs
	case first.source == fromTick && isMicrotask(second):
		return "a checkpoint runs all ticks before any microtask"
	case isMicrotask(first) && second.source == fromTick:
		return "once microtasks have begun, ticks wait until that queue is empty"
	case first.source == fromRejection:
		return "every checkpoint ends by reporting rejections, before the loop's next callback and what that queues"
	case !first.phase && second.phase:
		return checkpointRuns
	case first.phase && !second.phase:
		return "ticks and microtasks wait for the end of the callback that queued them, or of the last listener of its event"
	case either(fromRejection):
		return "rejections are reported only once ticks and microtasks have all run"
	case either(fromBeforeExit, fromExit):
		return "beforeExit waits until nothing keeps the loop alive, and exit comes last"
	}
	return "after the script come due timers; then each turn runs I/O callbacks and posts, one batch of immediates, close callbacks and due timers"
}

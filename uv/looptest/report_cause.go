package looptest

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// These functions look at what a scenario does to a callback, for a rule that is
// closer to the cause than the general one of its kind. before is the trace up to
// the difference.

// whyNot says why a callback must not run.
func (s *Scenario) whyNot(extra origin, before []string) string {
	o := extra.callback()
	again := extra.log != nil && slices.ContainsFunc(before, extra.log.prints)
	switch {
	case contains(s.main, func(o *op) bool { return o.name == "stop" }) && extra.source != fromExitCode:
		return "a stop ends everything at once, and only the exit listeners run after it"
	case s.fatal && extra.source != fromExitCode:
		return "an error that nobody handles ends the loop, and only the exit listeners run after it"
	case o == nil || !o.makes(scheduledID):
		return cmp.Or(s.combinatorRule(extra), extra.runs)
	case s.applies("clear", o) && s.applies("refresh", o):
		return "clearing cancels a timer for good, and no refresh revives it"
	case s.applies("clear", o):
		return "clearing cancels a callback until it starts, even if it is due or in the batch that is running"
	case s.unreferenced(o):
		return "what is unreferenced does not keep the loop alive, and runs only while something else does"
	case s.applies("refresh", o):
		return "a refresh moves a pending timer, and does not add a second run"
	case o.name == "interval":
		return "an interval that is cleared in its own callback does not run again"
	case again:
		return "it runs once each time that it is armed"
	}
	return extra.runs
}

// whyRuns says why a callback must run.
func (s *Scenario) whyRuns(lost origin, before []string) string {
	o := lost.callback()
	switch {
	case lost.source == fromExit && (s.fatal || contains(s.main, func(o *op) bool { return o.name == "stop" })):
		return "exit listeners run however the loop ends"
	case o == nil || s.libuv:
		return lost.runs
	case o.makes(timerID) && s.applies("refresh", o):
		return "a refresh arms a timer again, even one that has fired"
	case o.makes(scheduledID) && s.applies("ref", o):
		return "ref undoes unref, and so keeps the loop alive again"
	case o.makes(scheduledID) && s.unreferenced(o):
		return "what is unreferenced still runs in its place, while something else keeps the loop alive"
	case lost.source != fromExit && slices.ContainsFunc(before, isThrow):
		return "a throw abandons its own callback alone, and the loop goes on with the others"
	case o.name == "interval":
		return "an interval is armed again after each run, until it is cleared"
	case o.chain > 1:
		return "a callback may schedule another of its kind, any number of times"
	}
	return cmp.Or(s.combinatorRule(lost), lost.runs)
}

var combinatorRules = map[string]string{
	"all":        "all takes the first rejection, or else lists the values in the order of its inputs, even if it has none",
	"allSettled": "allSettled waits for every input and lists the outcomes in the order of its inputs, even if it has none",
	"any":        "any takes the first value, or else lists the reasons in the order of its inputs, even if it has none",
	"race":       "race takes the first outcome, and with no inputs stays pending",
}

// combinatorRule gives the rule of the combinator that a handler or a task waits
// for. It is empty if the line comes from anything else.
func (s *Scenario) combinatorRule(at origin) string {
	waiter := at.callback()
	if waiter == nil {
		return ""
	}
	for _, o := range flatten(s.main) {
		if combinatorRules[o.name] != "" && o.id == cmp.Or(waiter.on, waiter.promise) {
			return combinatorRules[o.name]
		}
	}
	return ""
}

// applies reports whether an op such as clear or refresh names a timer or an immediate.
func (s *Scenario) applies(name string, target *op) bool {
	return target.id != "" && contains(s.main, func(o *op) bool { return o.name == name && o.id == target.id })
}

func (s *Scenario) unreferenced(o *op) bool { return o.unref || s.applies("unref", o) }

func isThrow(line string) bool { return strings.HasPrefix(line, "uncaughtException ") }

// afterThrow gives the rule for a checkpoint that directly follows a throw, where
// the usual ones do not hold. It is empty if that is not the difference.
func (s *Scenario) afterThrow(before []string, first, second origin) string {
	// The lines of the throw's own listeners do not count.
	for len(before) > 0 && s.originOf(before[len(before)-1]).source == fromListener {
		before = before[:len(before)-1]
	}
	if len(before) == 0 || !isThrow(before[len(before)-1]) || first.phase == second.phase {
		return ""
	}
	reason := strings.TrimPrefix(before[len(before)-1], "uncaughtException ")
	throws := func(o *op) bool { return o.name == "throw" && o.reason == reason }
	var thrower *source
	var delay float64
	for _, o := range flatten(s.main) {
		if sources[o.name] != nil && slices.ContainsFunc(inline(o.do), throws) {
			thrower, delay = sources[o.name], listDelay(o.ms)
		}
	}
	switch thrower {
	case nil:
		return "the script keeps its checkpoint even if it throws"
	case fromTimer:
		if first.source == fromTimer && listDelay(first.callback().ms) != delay {
			return "after a timer stops the last timer of its own delay and throws, the next due timer of any delay runs before the checkpoint"
		}
		return "after a timer throws, the next due timer of the same delay runs before the checkpoint, and anything else after it"
	case fromImmediate:
		return "after an immediate throws, the next immediate runs before the checkpoint, and anything else after it"
	case fromMicrotask:
		return "a microtask that throws does not end its checkpoint"
	}
	return "after " + thrower.name + " throws, ticks and microtasks wait for the next checkpoint, which at the latest opens the check phase"
}

// timerRule says why one timer comes before another. It is empty if either line
// comes from something else, or one timer schedules the other.
func (s *Scenario) timerRule(first, second origin) string {
	a, b := first.callback(), second.callback()
	if first.order != timerOrder || second.order != timerOrder || a == b || slices.Contains(second.callbacks, a) {
		return ""
	}
	switch {
	case s.applies("refresh", a) || s.applies("refresh", b):
		return "a refresh counts the delay again from now, and moves the timer behind the others of that delay"
	case listDelay(a.ms) != math.Trunc(a.ms) || listDelay(b.ms) != math.Trunc(b.ms):
		return "a delay below 1 ms or above 2^31-1 ms is 1 ms"
	case a.ms != math.Trunc(a.ms) || b.ms != math.Trunc(b.ms):
		return "a delay is rounded down to whole milliseconds"
	case a.name == "interval" || b.name == "interval":
		return "an interval counts from the start of its callback, is armed again as that returns, and drops the periods that it missed"
	case a.ms == b.ms:
		return "timers of one delay fire in the order that they were armed"
	}
	return "timers form a list for each delay; the list that is due first runs first, as far as its timers are due"
}

// listDelay is the delay that Node gives to a timer.
func listDelay(ms float64) float64 {
	if ms < 1 || ms > math.MaxInt32 {
		return 1
	}
	return math.Trunc(ms)
}

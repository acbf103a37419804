package looptest

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// Generate returns the random scenario of a seed, which uses none of the
// features in without. It records no trace, but Node 22 and 26 give it the same
// one on every run, however slow the machine is.
func Generate(seed uint64, without ...Feature) *Scenario {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), without: without}
	g.budget = 20 + g.IntN(80)
	g.makePlan()
	var main []*op
	for s := (scope{mayPost: true}); g.budget > 0; {
		main = append(main, g.step(&s)...)
	}
	waiting := g.wrapInWait(main)
	if waiting != nil {
		main = waiting
	} else {
		main = g.mayThrow(main, 10)
	}
	name := fmt.Sprint("seed-", seed)
	return &Scenario{Name: name, Place: Place{File: name}, main: main, fatal: g.fatal, random: true}
}

// A generator writes a random scenario in which [races] finds nothing.
type generator struct {
	*rand.Rand
	plan
	without []Feature
	serial  int // of the last name
	budget  int // how many more steps to write
}

// A scope is the ids that are certain to be bound when a list runs.
type scope struct {
	depth               int
	promises, resolvers []string
	scheduled           []string
	// Refreshing only timers that were written later rules out endless cycles.
	refreshable []string
	mayPost     bool // the list does not run in the poll phase
}

const longestDelay = 3

func (g *generator) has(feature Feature) bool { return !slices.Contains(g.without, feature) }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) name(prefix string) string {
	g.serial++
	return fmt.Sprint(prefix, g.serial)
}

func (g *generator) pick(ids ...string) string { return ids[g.IntN(len(ids))] }

func with(ids []string, more ...string) []string { return slices.Concat(ids, more) }

func (g *generator) log(showValue bool) *op {
	return &op{name: "log", text: g.name("log"), showValue: showValue, showContext: g.contexts}
}

// makeTimersDue is a busy wait after which every timer that was armed is due.
func makeTimersDue() *op { return &op{name: "busy", ms: longestDelay + clockLag} }

func (g *generator) steps(s *scope) (list []*op) {
	for range g.IntN(4) {
		if g.budget > 0 && g.IntN(6) >= s.depth {
			list = append(list, g.step(s)...)
		}
	}
	return list
}

func (g *generator) mayThrow(list []*op, percent int) []*op {
	if !g.may("throw", percent) {
		return list
	}
	throw := &op{name: "throw", reason: g.name("thrown")}
	if g.contexts && g.chance(20) {
		throw = g.inContext([]*op{throw})
	}
	return append(list, throw)
}

func (g *generator) body(s scope, showValue bool) []*op {
	s.depth, s.mayPost = s.depth+1, false
	return append([]*op{g.log(showValue)}, g.steps(&s)...)
}

// scheduledCallback is the list of a timer or an immediate.
func (g *generator) scheduledCallback(s scope) []*op {
	s.depth, s.mayPost = s.depth+1, true
	return g.mayThrow(append([]*op{g.log(false)}, g.steps(&s)...), 12)
}

func (g *generator) callback(s scope) []*op { return g.mayThrow(g.body(s, false), 12) }

func (g *generator) step(s *scope) []*op {
	g.budget--
	for range 100 {
		list := g.tryStep(s)
		if list != nil {
			return list
		}
	}
	return []*op{g.log(false)} // few features are left, or none
}

// tryStep returns nil if it draws a step that is not possible here.
func (g *generator) tryStep(s *scope) []*op {
	if g.version2 && g.chance(35) {
		return g.version2Step(s)
	}
	roll := g.IntN(100)
	between := func(low, high int) bool { return low <= roll && roll < high }
	switch {
	case between(0, 11) && g.has("tick"):
		return []*op{{name: "tick", do: g.body(*s, false)}}
	case between(11, 15) && g.has("close"):
		return []*op{{name: "close", do: g.mayThrowAfterLogs(g.body(*s, false))}}
	case between(15, 18) && g.has("exit"):
		return []*op{{name: "beforeExit", do: g.body(*s, false)}}
	case between(18, 21) && g.has("exit"):
		return []*op{{name: "exit", do: g.exitListener(*s)}}
	case between(21, 28) && g.has("microtask"):
		return []*op{{name: "microtask", do: g.microtask(*s)}}
	case between(28, 38) && g.has("timeout"):
		return g.timers(s)
	case between(38, 48) && g.has("immediate"):
		return g.immediates(s)
	case between(48, 54) && len(s.scheduled) > 0:
		return []*op{{name: "clear", id: g.pick(s.scheduled...)}}
	case between(54, 59) && g.has("refresh") && len(s.refreshable) > 0:
		return []*op{{name: "refresh", id: g.pick(s.refreshable...)}, makeTimersDue()}
	case between(59, 100) && g.has("promise"):
		return g.promiseStep(s)
	}
	return nil
}

// mayThrowAfterLogs may end a list with a throw, if the list only logs. A close callback
// that throws loses its checkpoint, and Node does not fix when the next one is.
func (g *generator) mayThrowAfterLogs(list []*op) []*op {
	if len(list) > 1 || g.listens {
		return list
	}
	return g.mayThrow(list, 25)
}

// group makes the ids of timers or immediates that may clear one another.
func (g *generator) group(s *scope, prefix string) (ids []string) {
	for range 1 + g.IntN(3) {
		ids = append(ids, g.name(prefix))
	}
	s.scheduled = with(s.scheduled, ids...)
	return ids
}

func (g *generator) timers(s *scope) (list []*op) {
	ids := g.group(s, "timer")
	s.refreshable = with(s.refreshable, ids...)
	delay := 1 + g.IntN(longestDelay)
	for i, id := range ids {
		inner := *s
		inner.refreshable = ids[i+1:]
		o := &op{name: "timeout", id: id, ms: float64(delay), unref: g.has("unref") && g.chance(15), do: g.scheduledCallback(inner)}
		if g.has("interval") && g.chance(25) {
			o.name, o.times, o.do = "interval", 1+g.IntN(3), append([]*op{makeTimersDue()}, o.do...)
		}
		list = append(list, o)
		delay = min(delay+g.IntN(2), longestDelay)
	}
	return append(list, makeTimersDue())
}

func (g *generator) immediates(s *scope) (list []*op) {
	for _, id := range g.group(s, "immediate") {
		list = append(list, &op{name: "immediate", id: id, unref: g.has("unref") && g.chance(20), do: g.scheduledCallback(*s)})
	}
	return list
}

package tests

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

// A generator writes random scenarios whose order is determined however slow
// the machine is. Every timer is followed by a busy wait that makes it due, and
// the only I/O is a request that nothing else is pending beside.
type generator struct {
	*rand.Rand
	serial int
	budget int

	// A throw in a tick, or in an I/O, close or beforeExit callback, leaves ticks
	// queued for a checkpoint that V8's own tasks may bring on early. That shows
	// if one of them throws too, so a scenario has one kind of throw or the other.
	ticksThrow, tickHasThrown bool
}

type op = map[string]any

// A scope is the ids that are certain to be bound when a list runs.
type scope struct {
	depth               int
	promises, resolvers []string
	scheduled           []string
	// Refreshing only timers that were written later rules out endless cycles.
	refreshable []string
}

const longestDelay = 3

func generate(seed uint64) []byte {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.budget = 20 + g.IntN(80)
	g.ticksThrow = g.chance(50)
	var main []op
	for s := (scope{}); g.budget > 0; {
		main = append(main, g.step(&s)...)
	}
	if g.chance(30) {
		main = []op{{"op": "io", "do": g.mayStrandTicks("io", main)}}
	} else {
		main = g.mayThrow(main, 10)
	}
	text, err := json.Marshal(op{"name": fmt.Sprint("seed-", seed), "main": main})
	if err != nil {
		panic(err)
	}
	return text
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) name(prefix string) string {
	g.serial++
	return fmt.Sprint(prefix, g.serial)
}

func (g *generator) pick(ids []string) string { return ids[g.IntN(len(ids))] }

func with(ids []string, more ...string) []string { return slices.Concat(ids, more) }

func (g *generator) log() op { return op{"op": "log", "text": g.name("log"), "value": true} }

func busy() op { return op{"op": "busy", "ms": longestDelay + 1} }

func (g *generator) steps(s *scope) (list []op) {
	for range g.IntN(4) {
		if g.budget > 0 && g.IntN(6) >= s.depth {
			list = append(list, g.step(s)...)
		}
	}
	return list
}

func (g *generator) mayThrow(list []op, percent int) []op {
	if g.chance(percent) {
		return append(list, op{"op": "throw", "reason": g.name("thrown")})
	}
	return list
}

func (g *generator) mayStrandTicks(kind string, list []op) []op {
	if g.ticksThrow != (kind == "tick") || g.tickHasThrown || !g.chance(25) {
		return list
	}
	g.tickHasThrown = g.ticksThrow
	return g.mayThrow(list, 100)
}

func (g *generator) body(s scope) []op {
	s.depth++
	return append([]op{g.log()}, g.steps(&s)...)
}

func (g *generator) callback(s scope) []op { return g.mayThrow(g.body(s), 12) }

func (g *generator) handler(s scope) []op {
	list := g.callback(s)
	if g.chance(50) {
		return append(list, g.operand(op{"op": "return"}, s))
	}
	return list
}

func (g *generator) operand(o op, s scope) op {
	if len(s.promises) > 0 && g.chance(50) {
		o["promise"] = g.pick(s.promises)
	} else {
		o["value"] = g.name("value")
	}
	return o
}

func (g *generator) step(s *scope) []op {
	g.budget--
	switch roll := g.IntN(100); {
	case roll < 18:
		kind := g.pick([]string{"tick", "tick", "tick", "close", "beforeExit"})
		return []op{{"op": kind, "do": g.mayStrandTicks(kind, g.body(*s))}}
	case roll < 28:
		return []op{{"op": g.pick([]string{"microtask", "microtask", "exit"}), "do": g.callback(*s)}}
	case roll < 38:
		return g.timers(s)
	case roll < 48:
		return g.immediates(s)
	case roll < 56 && len(s.scheduled) > 0:
		return []op{{"op": "clear", "id": g.pick(s.scheduled)}}
	case roll < 61 && len(s.refreshable) > 0:
		return []op{{"op": "refresh", "id": g.pick(s.refreshable)}, busy()}
	case roll < 68:
		return g.async(s)
	case roll < 76 || len(s.resolvers) == 0:
		return g.promise(s)
	case roll < 83:
		return []op{g.settle(*s, g.pick(s.resolvers))}
	default:
		return g.derive(s)
	}
}

// group names siblings that may clear one another.
func (g *generator) group(s *scope, prefix string) (ids []string) {
	for range 1 + g.IntN(3) {
		ids = append(ids, g.name(prefix))
	}
	s.scheduled = with(s.scheduled, ids...)
	return ids
}

func (g *generator) timers(s *scope) (list []op) {
	ids := g.group(s, "timer")
	s.refreshable = with(s.refreshable, ids...)
	delay := 1 + g.IntN(longestDelay)
	for i, id := range ids {
		inner := *s
		inner.refreshable = ids[i+1:]
		o := op{"op": "timeout", "id": id, "ms": delay, "unref": g.chance(15), "do": g.callback(inner)}
		if g.chance(25) {
			maps.Copy(o, op{"op": "interval", "times": 1 + g.IntN(3), "do": append([]op{busy()}, o["do"].([]op)...)})
		}
		list = append(list, o)
		delay = min(delay+g.IntN(2), longestDelay)
	}
	return append(list, busy())
}

func (g *generator) immediates(s *scope) (list []op) {
	for _, id := range g.group(s, "immediate") {
		list = append(list, op{"op": "immediate", "id": id, "unref": g.chance(20), "do": g.callback(*s)})
	}
	return list
}

func (g *generator) bind(s *scope, o op) []op {
	id := g.name("promise")
	o["id"], s.promises = id, with(s.promises, id)
	return []op{o}
}

func (g *generator) promise(s *scope) []op {
	outer, o := *s, op{"op": "promise"}
	list := g.bind(s, o)
	id := o["id"].(string)
	s.resolvers = with(s.resolvers, id)
	if g.chance(70) {
		o["do"] = g.mayThrow([]op{g.settle(outer, id)}, 10)
	}
	return list
}

func (g *generator) settle(s scope, id string) op {
	if g.chance(30) {
		return op{"op": "reject", "id": id, "reason": g.name("reason")}
	}
	return g.operand(op{"op": "resolve", "id": id}, s)
}

func (g *generator) derive(s *scope) []op {
	switch roll := g.IntN(10); {
	case roll < 5:
		o := op{"op": "then", "on": g.pick(s.promises)}
		for _, key := range []string{"do", "catch"} {
			if g.chance(75) {
				o[key] = g.handler(*s)
			}
		}
		return g.bind(s, o)
	case roll < 7:
		return g.bind(s, op{"op": "finally", "on": g.pick(s.promises), "do": g.handler(*s)})
	}
	of := []string{}
	for range g.IntN(4) {
		of = append(of, g.pick(s.promises))
	}
	return g.bind(s, op{"op": g.pick([]string{"all", "allSettled", "race", "any"}), "of": of})
}

func (g *generator) async(s *scope) []op {
	inner := *s
	inner.depth++
	g.budget -= 3
	var body, after []op
	if g.chance(15) {
		body, after = []op{{"op": "await", "sleep": 1 + g.IntN(longestDelay)}}, []op{busy()}
	}
	for range g.IntN(4) {
		await := g.operand(op{"op": "await"}, inner)
		if g.chance(50) {
			await["catch"] = g.callback(inner)
		}
		body = slices.Concat(body, []op{await, g.log()}, g.steps(&inner))
	}
	return append(g.bind(s, op{"op": "async", "do": append(body, g.handler(inner)...)}), after...)
}

package looptest

import (
	"slices"
	"strings"
)

// A plan lists the features of a random scenario that rule out others, because
// Node does not determine the two together.
type plan struct {
	version2 bool
	stops    bool // so exit listeners do not throw
	fatal    bool
	contexts bool // so microtasks do not throw
	listens  bool // so close and I/O callbacks do not throw
}

// makePlan draws nothing if version 2 is left out, so that a loop without it
// gets the scenarios of version 1.
func (g *generator) makePlan() {
	g.version2 = slices.ContainsFunc(version2Features, g.has)
	g.stops = g.may("stop", 20)
	g.fatal = g.stops && g.may("throw", 30)
	g.contexts = g.may("context", 50)
	g.listens = !g.fatal && g.has("throw") && g.may("listener", 40)
}

func (g *generator) may(feature Feature, percent int) bool {
	return g.has(feature) && g.chance(percent)
}

// version2Step returns nil if it draws a step that is not possible here.
func (g *generator) version2Step(s *scope) []*op {
	roll := g.IntN(100)
	between := func(low, high int) bool { return low <= roll && roll < high }
	inner := *s
	inner.depth++
	switch {
	case between(0, 8) && g.has("repeat"):
		return []*op{{name: "repeat", times: 2, do: append([]*op{g.log(false)}, g.steps(&inner)...)}}
	case between(8, 22) && g.has("repeat"):
		return g.fillQueue(*s)
	case between(22, 44) && g.contexts:
		return []*op{g.inContext(append(g.steps(&inner), g.step(&inner)...))}
	case between(44, 62) && g.has("ref") && g.has("unref") && len(s.scheduled) > 0:
		o := &op{name: g.pick("ref", "unref", "hasRef"), id: g.pick(s.scheduled...)}
		if o.name == "hasRef" {
			o.text = g.name("hasRef")
		}
		return []*op{o}
	case between(62, 76) && g.has("post") && s.mayPost:
		return []*op{{name: "post", do: g.body(*s, false)}}
	case between(76, 92) && g.listens:
		return []*op{g.listener(*s)}
	case between(92, 95) && g.stops:
		return []*op{{name: "exitCode", code: g.IntN(4)}}
	case between(95, 100) && g.stops && s.depth > 0:
		return []*op{{name: "stop", code: g.IntN(4)}}
	}
	return nil
}

// fillQueue fills a queue, at once or link by link, and now and then far enough to
// show a loop that yields after some number of entries.
func (g *generator) fillQueue(s scope) []*op {
	name, count := g.pick("tick", "microtask", "immediate", "close"), 2+g.IntN(3)
	if !g.has(Feature(name)) {
		return nil
	}
	if s.depth == 0 && (name == "tick" || name == "microtask") && g.chance(20) {
		count = 1 << (5 + g.IntN(7))
	}
	if g.chance(30) {
		return []*op{{name: "repeat", times: count, do: []*op{{name: name, do: []*op{}}}}, {name: name, do: g.body(s, false)}}
	}
	return []*op{{name: name, chain: count, do: g.body(s, false)}}
}

func (g *generator) inContext(list []*op) *op {
	return &op{name: "context", value: g.name("context"), do: list}
}

// ownContext has a listener set a context, since the one that it would get differs
// between releases of Node.
func (g *generator) ownContext(list []*op) []*op {
	if !g.contexts {
		return list
	}
	return []*op{g.inContext(list)}
}

func (g *generator) listener(s scope) *op {
	event := g.pick("uncaughtException", "unhandledRejection", "rejectionHandled")
	if event == "uncaughtException" {
		// Node never ends if this clears the immediate after the one that threw.
		s.scheduled = slices.DeleteFunc(slices.Clone(s.scheduled), func(id string) bool { return strings.HasPrefix(id, "immediate") })
		// Node 22 loses the context of a refresh of the timer that threw.
		if g.contexts {
			s.refreshable = nil
		}
	}
	return &op{name: event, do: g.ownContext(g.body(s, true))}
}

func (g *generator) microtask(s scope) []*op {
	if g.contexts {
		return g.body(s, false)
	}
	return g.callback(s)
}

func (g *generator) exitListener(s scope) []*op {
	if g.stops {
		return g.ownContext(g.body(s, false))
	}
	return g.callback(s)
}

// wrapInWait makes main the callback of the one thing that the loop waits for.
// With nothing else pending, its time does not affect the order. It returns nil
// if it leaves main as it is.
func (g *generator) wrapInWait(main []*op) []*op {
	posts := slices.ContainsFunc(inline(main), func(o *op) bool { return o.name == "post" })
	switch {
	case !posts && g.may("io", 30):
		return []*op{{name: "io", do: main}}
	case !posts && g.may("work", 15):
		work := &op{name: "work", do: append([]*op{g.log(true)}, main...)}
		if g.chance(50) {
			work.reason = g.name("failure")
		}
		if g.chance(85) {
			return []*op{work}
		}
		return g.timed(work)
	case g.has("timeout") && g.may("elapsed", 15):
		return g.timed(&op{name: "timeout", do: main})
	}
	return nil
}

// timed gives an op a delay, and has its callback ask whether that has passed.
func (g *generator) timed(o *op) []*op {
	o.ms = float64(longestDelay + 2 + g.IntN(10))
	if !g.has("elapsed") {
		return []*op{o}
	}
	o.do = append([]*op{{name: "elapsed", id: "start", ms: o.ms - maxEarly, text: g.name("elapsed")}}, o.do...)
	return []*op{{name: "mark", id: "start"}, o}
}

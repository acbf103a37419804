package looptest

import "slices"

func (g *generator) promiseStep(s *scope) []*op {
	roll := g.IntN(100)
	switch {
	case roll < 18 && g.has("async"):
		return g.async(s)
	case roll < 38 || len(s.resolvers) == 0:
		return g.promise(s)
	case roll < 54:
		return []*op{g.settle(*s, g.pick(s.resolvers...))}
	case roll < 67 && g.has("combinator"):
		return g.combine(s)
	case roll < 76:
		return g.bind(s, &op{name: "finally", on: g.pick(s.promises...), do: g.handler(*s)})
	}
	o := &op{name: "then", on: g.pick(s.promises...)}
	if g.chance(75) {
		o.do = g.handler(*s)
	}
	if g.chance(75) {
		o.catch = g.handler(*s)
	}
	return g.bind(s, o)
}

func (g *generator) handler(s scope) []*op {
	list := g.body(s, true)
	if g.chance(50) {
		return append(list, g.operand(&op{name: "return"}, s))
	}
	return g.mayThrow(list, 25)
}

func (g *generator) operand(o *op, s scope) *op {
	if len(s.promises) > 0 && g.chance(50) {
		o.promise = g.pick(s.promises...)
	}
	// A promise that is resolved with itself is rejected.
	if o.promise == "" || o.promise == o.id && !g.has("throw") {
		o.promise, o.value = "", g.name("value")
	}
	return o
}

func (g *generator) bind(s *scope, o *op) []*op {
	o.id = g.name("promise")
	s.promises = with(s.promises, o.id)
	return []*op{o}
}

func (g *generator) promise(s *scope) []*op {
	outer, o := *s, &op{name: "promise"}
	list := g.bind(s, o)
	s.resolvers = with(s.resolvers, o.id)
	if g.chance(70) {
		o.do = g.mayThrow([]*op{g.settle(outer, o.id)}, 10)
	}
	return list
}

func (g *generator) settle(s scope, id string) *op {
	if g.has("throw") && g.chance(30) {
		return &op{name: "reject", id: id, reason: g.name("reason")}
	}
	return g.operand(&op{name: "resolve", id: id}, s)
}

func (g *generator) combine(s *scope) []*op {
	o := &op{name: g.pick("all", "allSettled", "race", "any")}
	for range g.IntN(4) {
		o.of = append(o.of, g.pick(s.promises...))
	}
	if o.rejects() && !g.has("throw") {
		return nil
	}
	return g.bind(s, o)
}

func (g *generator) async(s *scope) []*op {
	inner := *s
	inner.depth, inner.mayPost = s.depth+1, false
	g.budget -= 3
	var body, after []*op
	if g.has("timeout") && g.chance(15) {
		body, after = []*op{{name: "await", sleeps: true, ms: float64(1 + g.IntN(longestDelay))}}, []*op{makeTimersDue()}
	}
	for range g.IntN(4) {
		await := g.operand(&op{name: "await"}, inner)
		if g.chance(50) {
			await.catch = g.mayThrow(g.body(inner, true), 12)
		}
		body = slices.Concat(body, []*op{await, g.log(true)}, g.steps(&inner))
	}
	return append(g.bind(s, &op{name: "async", do: append(body, g.handler(inner)...)}), after...)
}

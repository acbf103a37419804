package looptest

import "slices"

const (
	// clockLag is how far, in milliseconds, libuv's clock may be behind.
	clockLag = 1
	// maxEarly is how early a timer may fire, on a clock of whole milliseconds.
	maxEarly = clockLag + 1
)

// races counts the places that may let the order of a scenario depend on the
// speed of the machine, or on the release of Node. The order is determined if:
//
//   - timers are armed in order of delay, then made due by a busy wait;
//   - an interval, which is armed again as it starts, opens with a busy wait;
//   - a request, or a timer that is not made due, is alone in the script;
//   - elapsed asks only whether that one's delay has passed;
//   - a post comes from the script, a timer or an immediate;
//   - no listener for throws clears an immediate that it did not make, or
//     refreshes such a timer where contexts are printed;
//   - nothing throws or reads the context where Node's releases differ.
func races(s *Scenario) (count int) {
	only, longest := onlyOp(s.main), 1.0
	for _, o := range flatten(s.main) {
		if o.makes(timerID) && o != only {
			longest = max(longest, o.ms)
		}
	}
	if only == nil || only.name != "timeout" {
		count = timersNotMadeDue(s.main, longest)
	}
	p := planOf(s)
	walk(s.main, nil, func(o, parent *op) {
		count += timersNotMadeDue(o.do, longest) + timersNotMadeDue(o.catch, longest)
		timing := o.name == "interval" && !busyUntilDue(o.do, 0, o.ms) ||
			o.name == "elapsed" && (parent == nil || parent != only || len(s.main) < 2 || o.ms > only.ms-maxEarly) ||
			o.sleeps && parent.do[0] != o
		polling := (o.name == "io" || o.name == "work") && o != only || o.name == "post" && o.ms > 0 || o.postsWhilePolling()
		release := o.throwsUnsafely(p) || (o.listens() || o.name == "exit" && p.stops) && readsContext(o.do)
		if timing || polling || release {
			count++
		}
		if o.name == "uncaughtException" && touchesThrower(s.main, o, p) {
			count++
		}
	})
	return count
}

func planOf(s *Scenario) plan {
	return plan{
		stops:    s.fatal || contains(s.main, func(o *op) bool { return o.name == "stop" }),
		listens:  contains(s.main, (*op).listens),
		contexts: contains(s.main, func(o *op) bool { return o.showContext }),
	}
}

// onlyOp returns the only op of the script, but for a mark before it, if nothing
// can restart it. Otherwise it returns nil.
func onlyOp(main []*op) *op {
	if len(main) == 2 && main[0].name == "mark" {
		main = main[1:]
	}
	if len(main) != 1 || main[0].id != "" {
		return nil
	}
	return main[0]
}

// timersNotMadeDue counts the ops of a list that arm a timer and do not make it due.
func timersNotMadeDue(list []*op, longest float64) (count int) {
	for i, o := range list {
		madeDue := true
		switch {
		case o.makes(timerID):
			madeDue = busyUntilDue(list, i+1, o.ms) || i+1 < len(list) && list[i+1].makes(timerID) && list[i+1].ms >= o.ms
		case o.name == "refresh":
			madeDue = busyUntilDue(list, i+1, longest)
		case len(o.do) > 0 && o.do[0].sleeps:
			madeDue = busyUntilDue(list, i+1, o.do[0].ms)
		}
		if !madeDue {
			count++
		}
	}
	return count
}

func busyUntilDue(list []*op, i int, delay float64) bool {
	return i < len(list) && list[i].name == "busy" && list[i].ms >= max(delay, 1)+clockLag
}

// inline replaces each repeat and context of a list with the ops that it holds.
func inline(list []*op) (ops []*op) {
	for _, o := range list {
		if o.isBlock() {
			ops = append(ops, inline(o.do)...)
		} else {
			ops = append(ops, o)
		}
	}
	return ops
}

// isBlock reports whether an op's list is part of the callback that holds the op.
func (o *op) isBlock() bool { return o.name == "repeat" || o.name == "context" }

// postsWhilePolling reports whether an op's callback posts, and may run in the poll
// phase. Whether that phase then takes the post is open.
func (o *op) postsWhilePolling() bool {
	return !o.isBlock() && !o.makes(scheduledID) &&
		slices.ContainsFunc(inline(slices.Concat(o.do, o.catch)), func(o *op) bool { return o.name == "post" })
}

// throwsUnsafely reports whether an op's callback throws where that may leave ticks
// queued, or where what follows is not determined for another reason.
func (o *op) throwsUnsafely(p plan) bool {
	do := inline(o.do)
	thrown := slices.IndexFunc(do, func(o *op) bool { return o.name == "throw" })
	if thrown < 0 {
		return false
	}
	switch o.name {
	case "tick", "beforeExit", "post":
		return true
	case "exit":
		return p.stops
	case "microtask":
		return p.contexts // Node 26 gives its context to the microtasks that follow
	case "io", "work", "close":
		return p.listens || slices.ContainsFunc(do[:thrown], func(o *op) bool { return o.name != "log" })
	}
	return o.listens()
}

// touchesThrower reports whether a listener may act on the timer that threw, or on
// the immediate after the one that did.
func touchesThrower(main []*op, listener *op, p plan) bool {
	return contains(listener.do, func(o *op) bool {
		isTarget := func(target *op) bool {
			return target.id == o.id &&
				(o.name == "clear" && target.name == "immediate" || o.name == "refresh" && p.contexts && target.makes(timerID))
		}
		return contains(main, isTarget) && !contains(listener.do, isTarget)
	})
}

// readsContext reports whether a list shows the context that it is called in.
func readsContext(list []*op) bool {
	return slices.ContainsFunc(list, func(o *op) bool {
		return o.showContext || o.name != "context" && (readsContext(o.do) || readsContext(o.catch))
	})
}

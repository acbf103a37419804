package looptest

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// A reduction offers programs that are simpler than main, which it leaves as it
// is. They are made on demand, and may refer to ids that are gone.
type reduction func(main []*op) iter.Seq[func() []*op]

// reductions run from the cheapest to the most costly.
var reductions = []reduction{
	cutKinds, cutRuns, eachOp(hoist), eachOp(simplify), eachOp(bypass), eachOp(lift),
	eachPair(cutBoth), eachPair(cutAndPostpone), eachPair(logElsewhere),
}

// cutKinds takes out every op of a kind, the rarer first. A fault tends to show
// in many places, and this leaves the plainest.
func cutKinds(main []*op) iter.Seq[func() []*op] {
	kinds := []string{
		"stop exitCode", "uncaughtException unhandledRejection rejectionHandled", "context", "repeat", "post", "mark elapsed", "work",
		"ref unref hasRef", "throw reject any", "exit", "beforeExit", "io", "close", "timeout interval refresh busy", "interval", "clear", "refresh",
		"all allSettled race any", "finally", "async", "promise then finally async all allSettled race any",
	}
	return func(yield func(func() []*op) bool) {
		for _, names := range kinds {
			targets := slices.DeleteFunc(flatten(main), func(o *op) bool {
				// A sleep goes with the busy wait that makes it due.
				return !slices.Contains(strings.Fields(names), o.name) && (!o.sleeps || !strings.Contains(names, "busy"))
			})
			if !yield(func() []*op { return splice(main, targets...) }) || !yield(func() []*op { return remove(main, targets...) }) {
				return
			}
		}
	}
}

// cutRuns removes runs of neighbours: all of a list, halves, and so on.
func cutRuns(main []*op) iter.Seq[func() []*op] {
	lists := [][]*op{main}
	for _, o := range flatten(main) {
		lists = append(lists, o.do, o.catch)
	}
	return func(yield func(func() []*op) bool) {
		for _, list := range lists {
			for size := len(list); size > 0; size /= 2 {
				for run := range slices.Chunk(list, size) {
					if !yield(func() []*op { return remove(main, run...) }) {
						return
					}
				}
			}
		}
	}
}

// eachOp makes a reduction of the ways to change one op.
func eachOp(changes func(main []*op, o *op) []func() []*op) reduction {
	return func(main []*op) iter.Seq[func() []*op] {
		return func(yield func(func() []*op) bool) {
			for _, o := range flatten(main) {
				for _, change := range changes(main, o) {
					if !yield(change) {
						return
					}
				}
			}
		}
	}
}

// movable returns the ops of a list that are valid in any other list.
func movable(list []*op) []*op {
	return slices.DeleteFunc(slices.Clone(list), func(o *op) bool { return o.name == "return" || o.name == "await" })
}

// hoist puts an op's list in place of the program, or of the op.
func hoist(main []*op, o *op) (changes []func() []*op) {
	for _, list := range [][]*op{movable(o.do), movable(o.catch)} {
		if len(list) > 0 {
			changes = append(changes, func() []*op { return list }, func() []*op { return replace(main, o, list...) })
		}
	}
	return changes
}

// simplify puts a plainer op in the place of one.
func simplify(main []*op, o *op) (changes []func() []*op) {
	change := func(applies bool, edit func(*op)) {
		if applies {
			changes = append(changes, func() []*op {
				clone := *o
				edit(&clone)
				return replace(main, o, &clone)
			})
		}
	}
	isPromise := o.makes(promiseID)
	isSettled := combinators[o.name] != nil && len(o.of) == 0
	for _, name := range []string{"all", "any"} { // a settled promise in one op
		change(isPromise && o.id != "" && !isSettled, func(c *op) { *c = op{name: name, id: o.id} })
	}
	for _, list := range [][]*op{movable(o.do), movable(o.catch)} {
		change(isPromise && len(list) > 0, func(c *op) { *c = op{name: "microtask", do: list} })
		change(len(list) > 0 && o.makes(timerID), func(c *op) { *c = op{name: "immediate", id: o.id, do: list} })
	}
	change(o.name == "interval", func(c *op) { c.name, c.times = "timeout", 0 })
	change(o.times > 1, func(c *op) { c.times = (o.times + 1) / 2 })
	change(o.chain > 0, func(c *op) { c.chain = 0 })
	change(o.chain > 2, func(c *op) { c.chain = (o.chain + 1) / 2 })
	change(o.name == "work" && o.ms > 0, func(c *op) { c.ms = 0 })
	change(o.name == "work" && o.reason != "", func(c *op) { c.reason = "" })
	change(o.name == "stop" && o.code != 0, func(c *op) { c.code = 0 })
	change(o.showContext, func(c *op) { c.showContext = false })
	change(o.unref, func(c *op) { c.unref = false })
	change(o.showValue, func(c *op) { c.showValue = false })
	change(o.catch != nil, func(c *op) { c.catch = nil })
	change(o.name == "then" && o.do != nil, func(c *op) { c.do = nil })
	change(o.promise != "" || o.sleeps, func(c *op) { c.promise, c.sleeps, c.ms, c.value = "", false, 0, "value" })
	for i := range o.of {
		change(true, func(c *op) { c.of = slices.Concat(o.of[:i], o.of[i+1:]) })
	}
	return changes
}

// bypass removes a promise, and gives its users one that was written earlier.
func bypass(main []*op, o *op) (changes []func() []*op) {
	if o.id == "" || !o.makes(promiseID) {
		return nil
	}
	all := flatten(main)
	for _, earlier := range all[:slices.Index(all, o)] {
		if earlier.id == "" || !earlier.makes(promiseID) {
			continue
		}
		rename := func(id *string) {
			if *id == o.id {
				*id = earlier.id
			}
		}
		changes = append(changes, func() []*op {
			return rewrite(remove(main, o), func(_, clone *op) []*op {
				rename(&clone.on)
				rename(&clone.promise)
				clone.of = slices.Clone(clone.of)
				for i := range clone.of {
					rename(&clone.of[i])
				}
				return []*op{clone}
			})
		})
	}
	return changes
}

// lift takes an op out of the one that holds it, to just before that.
func lift(main []*op, holder *op) (changes []func() []*op) {
	for _, o := range movable(slices.Concat(holder.do, holder.catch)) {
		changes = append(changes, func() []*op { return replace(main, holder, o, remove([]*op{holder}, o)[0]) })
	}
	return changes
}

// fewOps bounds the programs on which two changes are tried together.
const fewOps = 20

// eachPair makes a reduction of a change to two ops, which returns nil where it
// does not apply.
func eachPair(change func(main []*op, a, b *op) []*op) reduction {
	return func(main []*op) iter.Seq[func() []*op] {
		all := flatten(main)
		return func(yield func(func() []*op) bool) {
			for i := 0; i < len(all) && len(all) <= fewOps; i++ {
				for _, other := range all {
					if other == all[i] {
						continue
					}
					if changed := change(main, all[i], other); changed != nil && !yield(func() []*op { return changed }) {
						return
					}
				}
			}
		}
	}
}

// cutBoth takes out two ops at once, and keeps what they hold. In a race between
// two chains, neither can be shortened alone.
func cutBoth(main []*op, a, b *op) []*op { return splice(main, a, b) }

// cutAndPostpone takes out a link of a promise chain, and moves the start of a
// chain to the end of the script, which may keep the order between the two.
func cutAndPostpone(main []*op, link, start *op) []*op {
	i := slices.Index(main, start)
	if i < 0 || link.do == nil && link.on == "" {
		return nil
	}
	return splice(slices.Concat(main[:i], main[i+1:], []*op{start}), link)
}

// logElsewhere removes one part of the program, and adds a log to another, where
// the fault may show more directly.
func logElsewhere(main []*op, part, host *op) []*op {
	if len(part.do)+len(part.catch) == 0 || host.do == nil || slices.ContainsFunc(host.do, func(o *op) bool { return o.name == "log" }) {
		return nil
	}
	return rewrite(main, func(original, clone *op) []*op {
		switch original {
		case part:
			return nil
		case host:
			clone.do = append(clone.do, &op{name: "log", text: fmt.Sprint(host.name, len(flatten(main)))})
		}
		return []*op{clone}
	})
}

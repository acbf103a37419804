package looptest

import (
	"cmp"
	"slices"
)

// rewrite copies a program, with what edit returns in place of each op. edit
// gets the original, and a copy whose lists have been rewritten.
func rewrite(list []*op, edit func(original, clone *op) []*op) []*op {
	if list == nil {
		return nil
	}
	rewritten := []*op{}
	for _, o := range list {
		clone := *o
		clone.do, clone.catch = rewrite(o.do, edit), rewrite(o.catch, edit)
		rewritten = append(rewritten, edit(o, &clone)...)
	}
	return rewritten
}

func replace(main []*op, target *op, with ...*op) []*op {
	return rewrite(main, func(original, clone *op) []*op {
		if original == target {
			return with
		}
		return []*op{clone}
	})
}

func remove(main []*op, targets ...*op) []*op {
	gone := map[*op]bool{}
	for _, o := range targets {
		gone[o] = true
	}
	return rewrite(main, func(original, clone *op) []*op {
		if gone[original] {
			return nil
		}
		return []*op{clone}
	})
}

// repairIDs drops what refers to ids that are gone, and then the ids that nothing
// refers to.
func repairIDs(main []*op) []*op {
	for changed := true; changed; {
		defined, used := definitions(main), map[string]bool{}
		for _, o := range flatten(main) {
			for _, ref := range o.uses() {
				used[ref.id] = true
			}
		}
		changed = false
		main = rewrite(main, func(o, clone *op) []*op {
			gone := func(id string) bool { return id != "" && !defined[reference{promiseID, id}] }
			if gone(o.promise) {
				clone.promise, clone.value = "", "value"
			}
			clone.of = slices.DeleteFunc(slices.Clone(o.of), gone)
			if slices.ContainsFunc(clone.uses(), func(ref reference) bool { return !defined[ref] }) {
				changed = true
				return nil
			}
			if !used[o.id] && !shapes[o.name].requires("id") {
				clone.id = ""
			}
			return []*op{clone}
		})
	}
	return main
}

// splice replaces ops with what they hold. A link of a promise chain hands its
// users to the link before it.
func splice(main []*op, targets ...*op) []*op {
	gone, before := map[*op]bool{}, map[string]string{}
	for _, o := range targets {
		gone[o] = true
		if o.id != "" && o.on != "" {
			before[o.id] = cmp.Or(before[o.on], o.on)
		}
	}
	return rewrite(main, func(original, clone *op) []*op {
		if gone[original] {
			return movable(slices.Concat(clone.do, clone.catch))
		}
		clone.on = cmp.Or(before[clone.on], clone.on)
		return []*op{clone}
	})
}

package looptest

import (
	"fmt"
	"iter"
	"slices"
)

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

// cutAndPostpone takes out a link of a chain, and makes up for it by starting
// a chain last.
func cutAndPostpone(main []*op, link, start *op) []*op {
	i := slices.Index(main, start)
	if i < 0 || link.do == nil && link.on == "" {
		return nil
	}
	return splice(slices.Concat(main[:i], main[i+1:], []*op{start}), link)
}

// logElsewhere trades a part of the program for a log in another, where the
// fault may be seen more directly.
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

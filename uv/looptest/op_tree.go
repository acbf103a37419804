package looptest

import "slices"

// walk visits each op of a list, and then those that it holds.
func walk(list []*op, parent *op, visit func(o, parent *op)) {
	for _, o := range list {
		visit(o, parent)
		walk(o.do, o, visit)
		walk(o.catch, o, visit)
	}
}

// contains reports whether any op of a program, however deep, passes a test.
func contains(list []*op, test func(*op) bool) bool {
	return slices.ContainsFunc(list, func(o *op) bool { return test(o) || contains(o.do, test) || contains(o.catch, test) })
}

// flatten lists the ops of a program, each before those that it holds.
func flatten(main []*op) (all []*op) {
	walk(main, nil, func(o, _ *op) { all = append(all, o) })
	return all
}

package uvvet

import (
	"go/ast"
	"slices"
)

// checkPulls reports an iter.Pull iterator that is made on the loop and used off it, or the
// other way round.
func (c *checker) checkPulls() {
	type sides struct{ on, off bool }
	var calls []*ast.CallExpr
	runs := map[*ast.CallExpr]sides{}
	for _, v := range c.visits {
		for call := range ownCalls(v.body) {
			known, seen := runs[call]
			if !seen {
				calls = append(calls, call)
			}
			runs[call] = sides{known.on || v.place == onLoop, known.off || v.place.isOffLoop()}
		}
	}
	onlyOn, onlyOff := sides{on: true}, sides{off: true}
	isPull := func(call *ast.CallExpr) bool {
		return slices.Contains([]string{"iter.Pull", "iter.Pull2"}, fullName(c.callee(call)))
	}
	if !slices.ContainsFunc(calls, isPull) {
		return
	}
	for _, call := range calls {
		sources := c.sourceCalls(call.Fun)
		if len(sources) != 1 || !isPull(sources[0]) {
			continue
		}
		const problem = "this iterator was made by iter.Pull %s the loop (%s), and using it %s the loop ends the process: " +
			"make it where it is used, or range over the sequence"
		made := sources[0]
		switch {
		case runs[made] == onlyOff && runs[call].on:
			c.report(call, problem, "off", c.shortPosition(made.Pos()), "on")
		case runs[made] == onlyOn && runs[call].off:
			c.report(call, problem, "on", c.shortPosition(made.Pos()), "off")
		}
	}
}

package uvvet

import (
	"go/ast"
	"go/types"
	"slices"
)

// checkLoopOnly reports the calls that belong to the loop, and are made on another goroutine.
func (c *checker) checkLoopOnly(v visit) {
	checkCall := func(call *ast.CallExpr, at place, reason string) {
		c.checkCalledAt(c.callee(call), call.Fun, at, reason)
		for arg, to := range c.handedOver(call, at) { // as in time.AfterFunc(d, socket.Close)
			fn, _ := c.object(arg).(*types.Func)
			c.checkCalledAt(fn, arg, to, "")
		}
	}
	for n := range ownNodes(v.body) {
		switch n := n.(type) {
		case *ast.CallExpr:
			checkCall(n, v.place, c.reason(v))
		case *ast.GoStmt:
			checkCall(n.Call, v.place.spawned(), "")
		}
	}
}

func (c *checker) checkCalledAt(fn *types.Func, e ast.Expr, at place, reason string) {
	if fn == nil || at != besideLoop && at != onGoroutine {
		return
	}
	const problem = "%s belongs to the loop, and is called here from another goroutine: %s%s"
	switch {
	case takesTask(fn.Signature()) && !c.mayTakeNilTask(fn):
		c.report(e, problem, c.nameAsCalled(fn, e), "a task cannot leave the loop, so use l.Async in place of go, or uv.Call", reason)
	case !c.isLoopOnly(fn):
	case !inThinLayer(fn.Pkg()):
		c.report(e, problem, c.nameAsCalled(fn, e), "hand it to l.Post or uv.Call", reason)
	case at == besideLoop && fullName(fn) != "libuv.Loop.Run": // between runs, any goroutine may use a thin loop
		c.report(e, problem, c.nameAsCalled(fn, e), "wake the loop with a handles.Async, or with l.Post", reason)
	}
}

// mayTakeNilTask reports whether a function that takes a task may also work without one.
func (c *checker) mayTakeNilTask(fn *types.Func) bool {
	if decl := c.declared[fn]; decl != nil {
		return c.asksWhereItRuns(decl.Body)
	}
	return !inLibrary(fn.Pkg())
}

// checkPulls reports an iter.Pull iterator that is made on one side of the loop's edge, and
// advanced or stopped on the other.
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

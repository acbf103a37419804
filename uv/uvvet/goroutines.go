package uvvet

import (
	"go/ast"
	"go/types"
)

// checkLoopOnly reports the calls that belong to the loop, and are made on another goroutine.
func (c *checker) checkLoopOnly(v visit) {
	checkCall := func(call *ast.CallExpr, at place, reason string) {
		c.checkCalledAt(c.callee(call), call.Fun, at, reason)
		for arg, to := range c.passedFunctions(call, at) { // as in time.AfterFunc(d, socket.Close)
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
	if fn == nil || at != startedByLoop && at != onGoroutine {
		return
	}
	const problem = "%s belongs to the loop, and is called here from another goroutine: %s%s"
	switch {
	case takesTask(fn.Signature()) && !c.mayTakeNilTask(fn):
		c.report(e, problem, c.nameAsCalled(fn, e), "a task cannot leave the loop, so use l.Async in place of go, or uv.Call", reason)
	case !c.isLoopOnly(fn):
	case !inThinLayer(fn.Pkg()):
		c.report(e, problem, c.nameAsCalled(fn, e), "hand it to l.Post or uv.Call", reason)
	case at == startedByLoop && fullName(fn) != "libuv.Loop.Run": // between runs, any goroutine may use a thin loop
		c.report(e, problem, c.nameAsCalled(fn, e), "wake the loop with a handles.Async, or with l.Post", reason)
	}
}

// mayTakeNilTask reports whether a function that takes a task may also work without one.
func (c *checker) mayTakeNilTask(fn *types.Func) bool {
	if decl := c.declared[fn]; decl != nil {
		return c.checksGoroutine(decl.Body)
	}
	return !inLibrary(fn.Pkg())
}

package uvvet

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/cfg"
)

// A lock is a mutex, by the variable or field that it is in, or else the thread.
type lock struct {
	mutex  *types.Var
	thread bool
}

var (
	takesLock    = oneOf(`sync\.(Mutex|RWMutex|Locker)\.R?Lock|runtime\.LockOSThread`)
	releasesLock = oneOf(`sync\.(Mutex|RWMutex|Locker)\.R?Unlock|runtime\.UnlockOSThread`)
)

// checkLocks reports an await that a lock is held across.
func (c *checker) checkLocks(v visit) {
	if v.place != onLoop {
		return
	}
	for call := range ownCalls(v.body) {
		if fullName(c.callee(call)) == "sync.Once.Do" && slices.ContainsFunc(c.functions(call.Args[0], v.bound), c.awaitsWithin) {
			c.report(call, "sync.Once holds a mutex across this function's await, so a second task would block the loop: "+
				"await one shared promise, or use uv.SingleFlight")
		}
	}
	if !slices.ContainsFunc(slices.Collect(ownCalls(v.body)), func(call *ast.CallExpr) bool { return takesLock.MatchString(fullName(c.callee(call))) }) {
		return
	}
	for _, block := range cfg.New(v.body, c.mayReturn).Blocks {
		for i, n := range block.Nodes {
			statement, ok := n.(*ast.ExprStmt)
			if !ok || !block.Live {
				continue
			}
			if call, ok := statement.X.(*ast.CallExpr); ok && takesLock.MatchString(fullName(c.callee(call))) {
				c.checkWhileHeld(v, call, block, i+1)
			}
		}
	}
}

var neverReturns = oneOf(`os\.Exit|runtime\.Goexit|log\.(Logger\.)?(Fatal|Panic)\w*`)

func (c *checker) mayReturn(call *ast.CallExpr) bool {
	return c.calledBuiltin(call) != "panic" && !neverReturns.MatchString(fullName(c.callee(call)))
}

// checkWhileHeld follows every path from the taking of a lock to its release.
func (c *checker) checkWhileHeld(v visit, taken *ast.CallExpr, start *cfg.Block, next int) {
	held, conditions := c.lockOf(taken.Fun), conditionsAround(v.body, taken)
	seen := map[*cfg.Block]bool{}
	var follow func(block *cfg.Block, nodes []ast.Node)
	follow = func(block *cfg.Block, nodes []ast.Node) {
		for _, n := range nodes {
			if is[*ast.DeferStmt](n) {
				continue
			}
			if c.releases(n, held, v.bound) {
				return
			}
			if await := c.firstSwitch(n, held, v.bound); await != nil {
				c.reportHeld(await, taken, held)
				return
			}
		}
		successors := block.Succs
		// The condition that the lock was taken under is true again.
		if len(nodes) > 0 && len(successors) == 2 {
			if condition, ok := nodes[len(nodes)-1].(ast.Expr); ok && conditions[types.ExprString(condition)] {
				successors = successors[:1]
			}
		}
		for _, successor := range successors {
			if !seen[successor] {
				seen[successor] = true
				follow(successor, successor.Nodes)
			}
		}
	}
	follow(start, start.Nodes[next:])
}

func (c *checker) reportHeld(await, taken *ast.CallExpr, held lock) {
	at := c.shortPosition(taken.Pos())
	if held.thread {
		c.report(await, "runtime.LockOSThread (%s) is held across a switch of tasks, which ends the process: "+
			"call UnlockOSThread first, or lock a thread in uv.Go", at)
		return
	}
	c.report(await, "the %s %s (%s) is held across an await, so another task that wants it would block the loop for ever: "+
		"unlock it first, or use uv.Mutex", shortName(receiverName(c.callee(taken))), types.ExprString(c.receiver(taken)), at)
}

// conditionsAround returns the conditions of the if statements whose bodies hold n.
func conditionsAround(body *ast.BlockStmt, n ast.Node) map[string]bool {
	conditions := map[string]bool{}
	for s := range ownNodes(body) {
		if s, ok := s.(*ast.IfStmt); ok && s.Body.Pos() <= n.Pos() && n.End() <= s.Body.End() {
			conditions[types.ExprString(s.Cond)] = true
		}
	}
	return conditions
}

// lockOf returns the lock that a method such as mu.Lock acts on.
func (c *checker) lockOf(method ast.Expr) lock {
	selector, ok := ast.Unparen(method).(*ast.SelectorExpr)
	if !ok || c.TypesInfo.Selections[selector] == nil {
		return lock{thread: true}
	}
	if path := c.TypesInfo.Selections[selector].Index(); len(path) > 1 { // the mutex is embedded
		t := c.TypesInfo.TypeOf(selector.X)
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			t = pointer.Elem()
		}
		return lock{mutex: t.Underlying().(*types.Struct).Field(path[0]).Origin()}
	}
	return lock{mutex: c.variable(selector.X)}
}

// releases reports whether n may release a lock, itself or in a function that it calls.
func (c *checker) releases(n ast.Node, held lock, bound *binding) bool {
	return c.findCall(n, bound, func(call *ast.CallExpr) bool {
		return slices.ContainsFunc(c.sources(call.Fun), func(method value) bool {
			return releasesLock.MatchString(fullName(c.object(method.expr))) && c.mayBeSame(c.lockOf(method.expr), held)
		})
	}) != nil
}

// mayBeSame allows for a mutex that goes by another name, as a pointer.
func (c *checker) mayBeSame(a, b lock) bool {
	indirect := func(l lock) bool { return l.mutex == nil || !hasUnderlying[*types.Struct](l.mutex.Type()) }
	return a == b || !a.thread && !b.thread && (indirect(a) || indirect(b))
}

// firstSwitch returns the first call in n that may let another task run while a lock is
// held. For the thread, starting a task is such a call too.
func (c *checker) firstSwitch(n ast.Node, held lock, bound *binding) *ast.CallExpr {
	return c.findCall(n, bound, func(call *ast.CallExpr) bool {
		fn := c.callee(call)
		return c.isAwait(call) || held.thread && fn != nil && inLibrary(fn.Pkg()) && strings.HasPrefix(fn.Name(), "Async")
	})
}

func (c *checker) awaitsWithin(fn function) bool {
	return c.findCall(fn.body, fn.bound, c.isAwait) != nil
}

var waitsForPeer = oneOf(`Read(At|From)?|Do|Get|Head|Post|PostForm`)

// isAwait reports whether a call into another package may suspend the running task.
func (c *checker) isAwait(call *ast.CallExpr) bool {
	fn := c.callee(call)
	if fn == nil || fn.Pkg() == c.Pkg {
		return false
	}
	if takesTask(fn.Signature()) || fullName(fn) == "uv.Task.Wait" {
		return true
	}
	// A socket's Conn, uvhttp.Client and the like find the task by themselves.
	receiver := c.receiver(call)
	return receiver != nil && waitsForPeer.MatchString(fn.Name()) && c.allSources(receiver, func(source ast.Expr) bool {
		made, ok := source.(*ast.CallExpr)
		return ok && makesBlockingView.MatchString(fullName(c.callee(made)))
	})
}

var makesBlockingView = oneOf(`uv\w+\.\w+\.(Conn|Reader|Blocking)|uvhttp\.Client`)

// findCall returns the first call in n that matches, or that leads to one in the package.
func (c *checker) findCall(n ast.Node, bound *binding, matches func(*ast.CallExpr) bool) *ast.CallExpr {
	seen := map[function]bool{}
	var find func(ast.Node, *binding) *ast.CallExpr
	find = func(n ast.Node, bound *binding) *ast.CallExpr {
		for call := range ownCalls(n) {
			if matches(call) {
				return call
			}
			for _, callee := range c.callees(call, bound) {
				if seen[callee] {
					continue
				}
				seen[callee] = true
				if find(callee.body, callee.bound) != nil {
					return call
				}
			}
		}
		return nil
	}
	return find(n, bound)
}

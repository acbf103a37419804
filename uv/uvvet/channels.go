package uvvet

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// checkChannels reports the channel operations of loop code that may have to wait.
func (c *checker) checkChannels(v visit) {
	blocks := func(n ast.Node, what, remedy string) {
		c.report(n, "%s blocks the loop: %s%s", what, remedy, c.reason(v))
	}
	cases := map[ast.Node]bool{} // the operations of select statements, which are judged as a whole
	for n := range ownNodes(v.body) {
		if cases[n] {
			continue
		}
		switch n := n.(type) {
		case *ast.SelectStmt:
			operations, hasDefault := operationsOf(n)
			for _, operation := range operations {
				cases[operation] = true
			}
			if !hasDefault {
				blocks(n, "a select with no default", "use uv.Recv or uv.Send with a context, add a default, or select in uv.Go")
			}
		case *ast.SendStmt:
			if !c.hasRoom(n.Chan) {
				blocks(n, "a send on a full channel", "use uv.Send or a uv.Queue, or a select with a default")
			}
		case *ast.UnaryExpr:
			if n.Op == token.ARROW && !c.takesBackToken(n) {
				blocks(n, "a receive from a channel", c.remedyForReceive(n.X))
			}
		case *ast.RangeStmt:
			if hasUnderlying[*types.Chan](c.TypesInfo.TypeOf(n.X)) {
				blocks(n, "a range over a channel", "call uv.Recv in a loop, or range on a goroutine and use l.Post")
			}
		}
	}
}

// operationsOf returns the sends and receives that a select statement chooses from.
func operationsOf(s *ast.SelectStmt) (operations []ast.Node, hasDefault bool) {
	for _, clause := range s.Body.List {
		switch operation := clause.(*ast.CommClause).Comm.(type) {
		case *ast.SendStmt:
			operations = append(operations, operation)
		case *ast.ExprStmt:
			operations = append(operations, ast.Unparen(operation.X))
		case *ast.AssignStmt:
			operations = append(operations, ast.Unparen(operation.Rhs[0]))
		default:
			hasDefault = true
		}
	}
	return operations, hasDefault
}

func (c *checker) remedyForReceive(channel ast.Expr) string {
	if call, ok := ast.Unparen(channel).(*ast.CallExpr); ok {
		switch fullName(c.callee(call)) {
		case "context.Context.Done":
			return "use t.Wait(ctx)"
		case "time.After":
			return "use l.Sleep(d).Await(t)"
		}
	}
	return "use uv.Recv in a task, or receive on a goroutine and use l.Post"
}

// hasRoom reports whether a channel's buffer looks made to take every send, as when it
// brings a result to a goroutine. Its size is then computed, or no more than the number
// of send statements. A larger constant is that of a queue, which can fill.
func (c *checker) hasRoom(channel ast.Expr) bool {
	return c.allSources(channel, func(source ast.Expr) bool {
		made, ok := source.(*ast.CallExpr)
		if !ok || c.calledBuiltin(made) != "make" || len(made.Args) < 2 {
			return false
		}
		size := c.TypesInfo.Types[made.Args[1]].Value
		if size == nil {
			return true
		}
		capacity, _ := constant.Int64Val(constant.ToInt(size))
		return capacity > 0 && capacity <= c.countSends(made)
	})
}

func (c *checker) countSends(made *ast.CallExpr) (sends int64) {
	for n := range c.nodes() {
		if send, ok := n.(*ast.SendStmt); ok && slices.Contains(c.sourceCalls(send.Chan), made) {
			sends++
		}
	}
	return sends
}

// takesBackToken reports whether a receive releases a channel that is used as a semaphore:
// earlier in a block around it, a send on that channel was made without blocking.
func (c *checker) takesBackToken(receive *ast.UnaryExpr) bool {
	channel := c.variable(receive.X)
	for n := range c.nodes() {
		if channel == nil || n.Pos() >= receive.Pos() {
			continue
		}
		switch n := n.(type) {
		case *ast.SelectStmt:
			for _, clause := range n.Body.List {
				send, ok := clause.(*ast.CommClause).Comm.(*ast.SendStmt)
				inClause := clause.Pos() < receive.Pos() && receive.Pos() < clause.End()
				afterSelect := n.End() < receive.Pos() && c.blockHolds(n.Pos(), receive.Pos())
				if ok && c.variable(send.Chan) == channel && (inClause && send.End() < receive.Pos() || afterSelect) {
					return true
				}
			}
		case *ast.CallExpr:
			if fullName(c.callee(n)) == "uv.Send" && c.variable(n.Args[2]) == channel && c.taskHolds(n.Args[1], receive.Pos()) {
				return true
			}
		}
	}
	return false
}

// taskHolds reports whether pos is in the function that has task as a parameter.
func (c *checker) taskHolds(task ast.Expr, pos token.Pos) bool {
	v := c.variable(task)
	return v != nil && v.Parent() != nil && v.Parent().Contains(pos)
}

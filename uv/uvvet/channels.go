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
			if n.Op == token.ARROW && !c.releasesSemaphore(n) {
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
		return capacity > 0 && capacity <= c.sends[made]
	})
}

// An extent is a part of the source.
type extent struct{ from, to token.Pos }

// releasesSemaphore reports whether a receive releases a channel that is used as a semaphore.
func (c *checker) releasesSemaphore(receive *ast.UnaryExpr) bool {
	return slices.ContainsFunc(c.tokens[c.variable(receive.X)], func(held extent) bool {
		return held.from <= receive.Pos() && receive.Pos() < held.to
	})
}

// addSends counts the sends on each channel, and notes where one holds what was just sent.
func (c *checker) addSends() {
	holds := func(channel ast.Expr, from, to token.Pos) {
		if v := c.variable(channel); v != nil {
			c.tokens[v] = append(c.tokens[v], extent{from, to})
		}
	}
	for n := range c.nodes() {
		switch n := n.(type) {
		case *ast.SendStmt:
			for _, made := range c.sourceCalls(n.Chan) {
				c.sends[made]++
			}
		case *ast.BlockStmt:
			for _, statement := range n.List {
				for _, channel := range c.sentWithoutBlocking(statement) {
					holds(channel, statement.End(), n.End())
				}
			}
		case *ast.CommClause:
			if send, ok := n.Comm.(*ast.SendStmt); ok {
				holds(send.Chan, send.End(), n.End())
			}
		}
	}
}

// sentWithoutBlocking returns the channels that a statement sends on with a select or uv.Send.
func (c *checker) sentWithoutBlocking(statement ast.Stmt) (channels []ast.Expr) {
	for n := range ownNodes(statement) {
		switch n := n.(type) {
		case *ast.CommClause:
			if send, ok := n.Comm.(*ast.SendStmt); ok {
				channels = append(channels, send.Chan)
			}
		case *ast.CallExpr:
			if fullName(c.callee(n)) == "uv.Send" && len(n.Args) > 2 {
				channels = append(channels, n.Args[2])
			}
		}
	}
	return channels
}

package uvvet

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
)

// A place is where code runs.
type place int

const (
	unknown       place = iota
	onLoop              // in a callback or a task
	startedByLoop       // on a goroutine or a thread that loop code started
	onGoroutine         // on a goroutine that other code started
	outsideLoop         // in main, or in another function that runs a loop
)

func (p place) isOffLoop() bool { return p >= startedByLoop }

// spawned returns the place of a goroutine that is started from p.
func (p place) spawned() place {
	if p == onLoop || p == startedByLoop {
		return startedByLoop
	}
	return onGoroutine
}

// A placed function is one that runs in a place. It may run in others too.
type placed struct {
	function
	place place
}

// A visit is a placed function, with the first code that was found to put it there.
type visit struct {
	placed
	cause token.Pos
}

// What other packages do with a function that they are given. One that is not here may run
// it anywhere.
var (
	callsAtOnce = regexp.MustCompile(`^((slices|maps|sort|strings|bytes)\.\w+|sync\.(Once\.Do|Map\.Range)|` +
		`(io/fs|path/filepath)\.Walk(Dir)?|runtime/pprof\.Do|runtime/trace\.WithRegion)$`)
	startsGoroutine = regexp.MustCompile(`^((time|context)\.AfterFunc|sync\.WaitGroup\.Go|` +
		`golang.org/x/sync/errgroup\.Group\.(Try)?Go)$`)
)

// findPlaces visits each function of the package, once for each place where it runs.
func (c *checker) findPlaces() {
	for _, file := range c.Files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.VAR {
				initializer := &ast.BlockStmt{List: []ast.Stmt{&ast.DeclStmt{Decl: decl}}}
				c.enter(function{body: initializer, signature: new(types.Signature)}, outsideLoop, token.NoPos)
			}
		}
	}
	for fn := range c.declarations() {
		at := unknown
		if fn.Signature().Recv() == nil && (fn.Name() == "init" || fn.Name() == "main") {
			at = outsideLoop
		}
		c.enter(c.named(fn)[0], at, token.NoPos)
	}
	for i := 0; i < len(c.visits); i++ { // following a visit adds more
		c.follow(c.visits[i])
	}
}

func (c *checker) enter(fn function, at place, cause token.Pos) {
	switch {
	case c.checksGoroutine(fn.body):
		at = unknown
	case takesTask(fn.signature):
		at, cause = onLoop, token.NoPos
	case at == unknown && c.callsAny(fn.body, "uv.Run", "uvtest.Run", "uvtest.RunTask", "libuv.Loop.Run"):
		at = outsideLoop
	case at == startedByLoop && c.callsAny(fn.body, "libuv.NewLoop", "libuv.Loop.Run"):
		at = onGoroutine // the thin loop that it uses is its own
	}
	if key := (placed{fn, at}); !c.visited[key] {
		c.visited[key] = true
		c.visits = append(c.visits, visit{key, cause})
	}
}

// checksGoroutine reports whether a function tests where it runs, and so suits any goroutine.
func (c *checker) checksGoroutine(body *ast.BlockStmt) bool {
	for n := range ownNodes(body) {
		if test, ok := n.(*ast.BinaryExpr); ok && isTask(c.TypesInfo.TypeOf(test.X)) && c.TypesInfo.Types[test.Y].IsNil() {
			return true
		}
	}
	return c.callsAny(body, "uv.Loop.IsCurrent", "uv.Loop.Check")
}

// callsAny reports whether body itself calls a function with one of these full names.
func (c *checker) callsAny(body ast.Node, names ...string) bool {
	for call := range ownCalls(body) {
		if slices.Contains(names, fullName(c.callee(call))) {
			return true
		}
	}
	return false
}

// follow enters what a function calls, starts and hands over.
func (c *checker) follow(v visit) {
	enterAll := func(e ast.Expr, to place) {
		for _, fn := range c.functions(e, v.bound) {
			c.enter(fn, to, e.Pos())
		}
	}
	call := func(call *ast.CallExpr, at place) {
		for _, fn := range c.callees(call, v.bound) {
			c.enter(fn, at, call.Pos())
		}
		for arg, to := range c.passedFunctions(call, at) {
			enterAll(arg, to)
		}
	}
	setField := func(field *types.Var, e ast.Expr) {
		if field != nil && field.IsField() && inLibrary(field.Pkg()) && field.Pkg().Name() != "looptest" && c.holdsCode(field.Type()) {
			enterAll(e, onLoop)
		}
	}
	for n := range ownNodes(v.body) {
		switch n := n.(type) {
		case *ast.FuncLit:
			c.enter(c.literal(n, v.bound), unknown, token.NoPos)
		case *ast.CallExpr:
			call(n, v.place)
		case *ast.GoStmt:
			call(n.Call, v.place.spawned())
		case *ast.RangeStmt:
			if hasUnderlying[*types.Signature](c.TypesInfo.TypeOf(n.X)) {
				enterAll(n.X, v.place)
			}
		case *ast.CompositeLit:
			for field, e := range c.fields(n) {
				setField(field, e)
			}
		case *ast.AssignStmt:
			for i, target := range n.Lhs {
				setField(c.variable(target), nth(n.Rhs, i).expr)
			}
		}
	}
}

// passedFunctions yields the functions that a call gives to another package, with where that
// runs each.
func (c *checker) passedFunctions(call *ast.CallExpr, caller place) iter.Seq2[ast.Expr, place] {
	return func(yield func(ast.Expr, place) bool) {
		fn := c.callee(call)
		for param, arg := range c.callbacks(call) {
			if !yield(arg, placeOfCallback(fn, param, caller)) {
				return
			}
		}
		name, to := fullName(fn), caller
		if startsGoroutine.MatchString(name) {
			to = caller.spawned()
		} else if !callsAtOnce.MatchString(name) {
			return
		}
		for param, arg := range c.passed(call, fn.Signature()) {
			if c.holdsCode(param.Type()) && !yield(arg, to) {
				return
			}
		}
	}
}

// reason ends a message with why a named function is taken to run where it does.
func (c *checker) reason(v visit) string {
	if v.name == "" || !v.cause.IsValid() {
		return ""
	}
	side := "on"
	if v.place.isOffLoop() {
		side = "off"
	}
	return fmt.Sprintf(" (%s runs %s the loop: see %s)", v.name, side, c.shortPosition(v.cause))
}

func (c *checker) shortPosition(pos token.Pos) string {
	position := c.Fset.Position(pos)
	return fmt.Sprintf("%s:%d", filepath.Base(position.Filename), position.Line)
}

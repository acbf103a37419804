package uvvet

import (
	"go/ast"
	"slices"
)

// errorTests has the remedy for each function that knows only the errors of package os.
var errorTests = map[string]string{
	"os.IsExist":      "errors.Is(err, fs.ErrExist)",
	"os.IsNotExist":   "errors.Is(err, fs.ErrNotExist)",
	"os.IsPermission": "errors.Is(err, fs.ErrPermission)",
	"os.IsTimeout":    "errors.Is with libuv.ETIMEDOUT, uv.ErrTimeout or os.ErrDeadlineExceeded",
}

// checkErrorTests reports os.IsNotExist and its kin on the library's errors.
func (c *checker) checkErrorTests() {
	for n := range c.nodes() {
		call, ok := n.(*ast.CallExpr)
		if !ok {
			continue
		}
		name := fullName(c.callee(call))
		if remedy, ok := errorTests[name]; ok && slices.ContainsFunc(c.sources(call.Args[0]), c.isLibraryError) {
			c.report(call, "%s does not recognize go-libuv's errors: use %s", name, remedy)
		}
	}
}

func (c *checker) isLibraryError(source value) bool {
	call, ok := source.expr.(*ast.CallExpr)
	if !ok {
		object := c.object(source.expr)
		return object != nil && inLibrary(object.Pkg())
	}
	fn := c.callee(call)
	if fn == nil || !inLibrary(fn.Pkg()) {
		return false
	}
	// A promise passes on the error that it was rejected with, which may be the user's own.
	for _, operand := range append([]ast.Expr{c.receiver(call)}, call.Args...) {
		if operand != nil && isType(c.TypesInfo.TypeOf(operand), "uv.Promise") {
			return !c.allSources(operand, c.runsUsersCodeOnly)
		}
	}
	return !c.runsUsersCodeOnly(call)
}

// runsUsersCodeOnly reports whether e is a call such as uv.Go, whose error is that of a
// function of the user's, and that function returns none of the library's.
func (c *checker) runsUsersCodeOnly(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	if !ok {
		return false
	}
	for _, arg := range c.callbacks(call) {
		for _, fn := range c.functions(arg, nil) {
			if fn.signature.Results().Len() > 0 {
				return c.findCall(fn.body, fn.bound, c.callsLibrary) == nil
			}
		}
	}
	return false
}

func (c *checker) callsLibrary(call *ast.CallExpr) bool {
	fn := c.callee(call)
	return fn != nil && inLibrary(fn.Pkg())
}

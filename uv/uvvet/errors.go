package uvvet

import (
	"go/ast"
	"go/types"
)

// errorTests has the remedy for each function that knows only the errors of package os.
var errorTests = map[string]string{
	"os.IsExist":      "errors.Is(err, fs.ErrExist)",
	"os.IsNotExist":   "errors.Is(err, fs.ErrNotExist)",
	"os.IsPermission": "errors.Is(err, fs.ErrPermission)",
	"os.IsTimeout":    "errors.Is with libuv.ETIMEDOUT, uv.ErrTimeout or os.ErrDeadlineExceeded",
}

// checkErrorTests reports tests like os.IsNotExist on the library's errors.
func (c *checker) checkErrorTests() {
	for _, call := range c.calls {
		name := fullName(c.callee(call))
		remedy, ok := errorTests[name]
		if !ok {
			continue
		}
		for _, source := range c.sources(call.Args[0]) {
			for _, from := range c.packagesBehind(source.expr) {
				if inLibrary(from) && (name != "os.IsTimeout" || !timesOutLikeNet[from.Name()]) {
					c.report(call, "%s does not recognize go-libuv's errors: use %s", name, remedy)
				}
			}
		}
	}
}

// timesOutLikeNet has the packages whose timeouts are those of Go's own network code.
var timesOutLikeNet = map[string]bool{"uvhttp": true, "uvdns": true, "uvio": true}

// packagesBehind returns the packages that may have made the error which comes from source.
func (c *checker) packagesBehind(source ast.Expr) []*types.Package {
	call, ok := source.(*ast.CallExpr)
	if !ok {
		if object := c.object(source); object != nil {
			return []*types.Package{object.Pkg()}
		}
		return nil
	}
	fn := c.callee(call)
	if fn == nil {
		return nil
	}
	// Await and Catch pass on the error of whatever made the promise.
	promise := c.receiver(call)
	if promise == nil || !isType(c.TypesInfo.TypeOf(promise), "uv.Promise") {
		promise = call
	}
	makers := c.sourceCalls(promise)
	if len(makers) == 0 {
		return []*types.Package{fn.Pkg()}
	}
	var packages []*types.Package
	for _, maker := range makers {
		if fn := c.callee(maker); fn != nil && !c.runsUsersCodeOnly(maker) {
			packages = append(packages, fn.Pkg())
		}
	}
	return packages
}

// runsUsersCodeOnly reports whether a call is one such as uv.Go, whose error is that of a
// function of the user's, and that function returns none of the library's.
func (c *checker) runsUsersCodeOnly(call *ast.CallExpr) bool {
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

package uvvet

import (
	"go/ast"
	"go/types"
	"iter"
)

// A function is a declaration or a literal in the package, with the functions that were
// passed to it and to those around it. So a helper that takes a callback is followed once
// for each callback, and one caller's is never taken for another's.
type function struct {
	name      string // empty for a literal
	body      *ast.BlockStmt
	signature *types.Signature
	bound     *binding
}

// A binding is a linked list of parameters, each with a function that was passed for it.
type binding struct {
	param *types.Var
	holds function
	next  *binding
	size  int
}

// maxBindings ends a recursion that wraps its callback in a new one each time.
const maxBindings = 16

func (b *binding) len() int {
	if b == nil {
		return 0
	}
	return b.size
}

func (c *checker) literal(e *ast.FuncLit, bound *binding) function {
	return function{body: e.Body, signature: c.TypesInfo.TypeOf(e).(*types.Signature), bound: bound}
}

// named returns fn, if the package declares it.
func (c *checker) named(fn *types.Func) []function {
	if decl := c.declared[fn]; decl != nil {
		return []function{{name: fn.Name(), body: decl.Body, signature: fn.Signature()}}
	}
	return nil
}

// functions returns those that e may be. An HTTP handler stands for the functions that
// serve its requests.
func (c *checker) functions(e ast.Expr, bound *binding) []function {
	return c.newSearch().functions(value{expr: e}, bound)
}

// callees returns the functions that a call may run, with its arguments bound.
func (c *checker) callees(call *ast.CallExpr, bound *binding) []function {
	return c.newSearch().callees(call, bound)
}

// A search follows values back to functions. It follows each only once, so cycles end.
type search struct {
	*checker
	seen map[searched]bool
}

type searched struct {
	value
	bound *binding
}

func (c *checker) newSearch() search { return search{c, map[searched]bool{}} }

func (s search) functions(v value, bound *binding) []function {
	v.expr = ast.Unparen(v.expr)
	if s.seen[searched{v, bound}] {
		return nil
	}
	s.seen[searched{v, bound}] = true
	if serve := s.named(s.method(s.TypesInfo.TypeOf(v.expr), "ServeHTTP")); serve != nil {
		return serve
	}
	switch e := v.expr.(type) {
	case *ast.FuncLit:
		return []function{s.literal(e, bound)}
	case *ast.IndexExpr:
		return s.instance(e.X)
	case *ast.IndexListExpr:
		return s.instance(e.X)
	case *ast.CallExpr:
		return s.returned(e, v.result, bound)
	}
	switch object := s.object(v.expr).(type) {
	case *types.Var:
		return s.held(object, bound)
	case *types.Func:
		if selector, ok := v.expr.(*ast.SelectorExpr); ok && s.declared[object] == nil && object.Signature().Recv() != nil {
			return s.dynamicMethod(selector, bound)
		}
		return s.named(object)
	}
	return nil
}

// instance returns the generic function that e names, if it does.
func (s search) instance(e ast.Expr) []function {
	fn, _ := s.object(e).(*types.Func)
	return s.named(fn)
}

// dynamicMethod returns what a method of an interface, or of another package's handler, runs.
func (s search) dynamicMethod(e *ast.SelectorExpr, bound *binding) []function {
	switch {
	case e.Sel.Name == "ServeHTTP":
		return s.functions(value{expr: e.X}, bound)
	case types.IsInterface(s.TypesInfo.TypeOf(e.X)):
		return s.named(s.method(s.concreteType(e.X), e.Sel.Name))
	}
	return nil
}

// held returns the functions that a variable may hold.
func (s search) held(v *types.Var, bound *binding) (found []function) {
	for b := bound; b != nil; b = b.next {
		if b.param == v {
			found = append(found, b.holds)
		}
	}
	// A field that is set in several places may be for the loop in only some.
	if stores := s.stores[v]; !v.IsField() || len(stores) == 1 {
		for _, stored := range stores {
			found = append(found, s.functions(stored.value, bound)...)
		}
	}
	for _, mux := range append([]*types.Var{v}, s.muxAliases[v]...) {
		for _, handler := range s.routes[mux] {
			found = append(found, s.functions(value{expr: handler}, bound)...)
		}
	}
	return found
}

// returned returns the functions that a call may give as one of its results.
func (s search) returned(call *ast.CallExpr, result int, bound *binding) (found []function) {
	if s.TypesInfo.Types[call.Fun].IsType() {
		return s.functions(value{expr: call.Args[0]}, bound)
	}
	callees := s.callees(call, bound)
	for _, callee := range callees {
		if result >= callee.signature.Results().Len() {
			continue
		}
		for v := range results(callee.body, result) {
			found = append(found, s.functions(v, callee.bound)...)
		}
	}
	if len(callees) == 0 && s.isMiddleware(call) {
		for _, arg := range call.Args {
			if s.isHandler(s.TypesInfo.TypeOf(arg)) {
				found = append(found, s.functions(value{expr: arg}, bound)...)
			}
		}
	}
	return found
}

// isMiddleware reports whether a call into another package returns a handler that runs
// those that it was given, on the same goroutine.
func (c *checker) isMiddleware(call *ast.CallExpr) bool {
	fn := c.callee(call)
	changesGoroutine := fn != nil && inLibrary(fn.Pkg()) || fullName(fn) == "net/http.TimeoutHandler"
	return !changesGoroutine && c.isHandler(c.TypesInfo.TypeOf(call))
}

func (s search) callees(call *ast.CallExpr, bound *binding) []function {
	if s.TypesInfo.Types[call.Fun].IsType() {
		return nil
	}
	callees := s.functions(value{expr: call.Fun}, bound)
	for i, callee := range callees {
		for param, arg := range s.passed(call, callee.signature) {
			if !s.holdsCode(param.Type()) {
				continue
			}
			for _, fn := range s.functions(value{expr: arg}, bound) {
				callees[i].bound = s.bind(param, fn, callees[i].bound)
			}
		}
	}
	return callees
}

// holdsCode reports whether t is a function or a handler, or a list of them.
func (c *checker) holdsCode(t types.Type) bool {
	return hasUnderlying[*types.Signature](element(t)) || c.isHandler(element(t))
}

func (c *checker) bind(param *types.Var, fn function, next *binding) *binding {
	b := binding{param, fn, next, 1 + fn.bound.len() + next.len()}
	if b.size > maxBindings {
		return next
	}
	if c.bindings[b] == nil {
		c.bindings[b] = &b
	}
	return c.bindings[b]
}

// callbacks yields the functions and handlers that a call gives to the library to run,
// each with its parameter. A function that is only data, as in a queue of them, is not one.
func (c *checker) callbacks(call *ast.CallExpr) iter.Seq2[*types.Var, ast.Expr] {
	return func(yield func(*types.Var, ast.Expr) bool) {
		fn := c.callee(call)
		if fn == nil || !inLibrary(fn.Pkg()) {
			return
		}
		for param, arg := range c.passed(call, fn.Signature()) {
			if c.holdsCode(param.Type()) && !yield(param, arg) {
				return
			}
		}
	}
}

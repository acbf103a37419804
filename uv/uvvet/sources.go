package uvvet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// sources returns where the value of e may come from. It follows variables, fields,
// parameters and the package's own functions, and stops at anything else. A slice or a map
// stands for its elements.
func (c *checker) sources(e ast.Expr) (found []value) {
	seen := map[value]bool{}
	var follow func(value)
	follow = func(v value) {
		v.expr = ast.Unparen(v.expr)
		if seen[v] || c.TypesInfo.Types[v.expr].IsNil() {
			return
		}
		seen[v] = true
		earlier, followed := c.stepBack(v)
		if !followed {
			found = append(found, v)
		}
		for _, v := range earlier {
			follow(v)
		}
	}
	follow(value{expr: e})
	return found
}

// stepBack returns the values that v is a copy of, if the package shows them.
func (c *checker) stepBack(v value) (earlier []value, followed bool) {
	switch e := v.expr.(type) {
	case *ast.Ident, *ast.SelectorExpr:
		if variable := c.variable(e); variable != nil && variable.Pkg() == c.Pkg {
			earlier = c.valuesAt(variable, e.Pos())
		}
		return earlier, len(earlier) > 0
	case *ast.IndexExpr:
		return values(e.X), true
	case *ast.SliceExpr:
		return values(e.X), true
	case *ast.TypeAssertExpr:
		return values(e.X), true
	case *ast.StarExpr:
		return values(e.X), true
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return values(e.X), true
		}
	case *ast.CompositeLit:
		if c.isCollection(e) {
			return values(e.Elts...), true
		}
	case *ast.KeyValueExpr:
		return values(e.Value), true
	case *ast.CallExpr:
		builtin, decl := c.calledBuiltin(e), c.declared[c.callee(e)]
		switch {
		case builtin == "append" || c.TypesInfo.Types[e.Fun].IsType():
			return values(e.Args...), true
		case builtin == "make" && c.isCollection(e):
			return nil, true
		case decl != nil:
			return slices.Collect(results(decl.Body, v.result)), true
		}
	}
	return nil, false
}

func values(exprs ...ast.Expr) (all []value) {
	for _, e := range exprs {
		all = append(all, value{expr: e})
	}
	return all
}

func (c *checker) isCollection(e ast.Expr) bool {
	t := c.TypesInfo.TypeOf(e)
	return hasUnderlying[*types.Slice](t) || hasUnderlying[*types.Map](t)
}

// valuesAt returns what a variable may hold where it is read. An assignment that must have
// run by then hides the earlier ones, which matters for a variable like err.
func (c *checker) valuesAt(v *types.Var, read token.Pos) []value {
	held := slices.Clone(c.arguments[v])
	local := !v.IsField() && v.Parent() != c.Pkg.Scope()
	hidden := false
	for _, s := range c.stores[v] {
		assigned := local && s.end.IsValid()
		switch {
		case assigned && s.end <= read && c.blockHolds(s.expr.Pos(), read):
			held, hidden = []value{s.value}, true
		case !assigned || s.end <= read || !hidden:
			held = append(held, s.value)
		}
	}
	return held
}

// blockHolds reports whether the innermost block around one position holds another too.
func (c *checker) blockHolds(around, other token.Pos) bool {
	block := c.Pkg.Scope().Innermost(around)
	return block != nil && block.Contains(other)
}

// sourceCalls returns the calls among the sources of e.
func (c *checker) sourceCalls(e ast.Expr) (calls []*ast.CallExpr) {
	for _, source := range c.sources(e) {
		if call, ok := source.expr.(*ast.CallExpr); ok {
			calls = append(calls, call)
		}
	}
	return calls
}

// allSources reports whether e has sources, and each passes a test.
func (c *checker) allSources(e ast.Expr, passes func(source ast.Expr) bool) bool {
	sources := c.sources(e)
	return len(sources) > 0 && !slices.ContainsFunc(sources, func(v value) bool { return !passes(v.expr) })
}

// concreteType returns the one type that e's value has, or nil if that is not known.
func (c *checker) concreteType(e ast.Expr) (only types.Type) {
	for _, source := range c.sources(e) {
		t := c.TypesInfo.TypeOf(source.expr)
		if t == nil || types.IsInterface(t) || only != nil && typeName(t) != typeName(only) {
			return nil
		}
		only = t
	}
	return only
}

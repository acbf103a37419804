package uvvet

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"maps"
)

// A value is an expression, or one result of a call that has several.
type value struct {
	expr   ast.Expr
	result int
}

// A store is a value that is put in a variable or a field, or in one of its elements.
type store struct {
	value
	end token.Pos // of the assignment, if that replaces the whole variable
}

// An index says what the package puts in each variable.
type index struct {
	declared   map[*types.Func]*ast.FuncDecl
	stores     map[*types.Var][]store
	arguments  map[*types.Var][]value      // of a parameter, from every call
	routes     map[*types.Var][]ast.Expr   // the handlers that are added to a mux
	muxAliases map[*types.Var][]*types.Var // the parameters that a mux is passed for

	calls      []*ast.CallExpr
	sends      map[*ast.CallExpr]int64 // how many statements send on the channel that a call makes
	tokens     map[*types.Var][]extent // where a channel is known to hold what was just sent
	customized []ast.Expr              // the clients whose Transport is assigned to, and net/http's defaults if they are
}

// declarations yields the package's functions and methods that have a body.
func (c *checker) declarations() iter.Seq2[*types.Func, *ast.FuncDecl] {
	return func(yield func(*types.Func, *ast.FuncDecl) bool) {
		for _, file := range c.Files {
			for _, decl := range file.Decls {
				if decl, ok := decl.(*ast.FuncDecl); ok && decl.Body != nil && !yield(c.object(decl.Name).(*types.Func), decl) {
					return
				}
			}
		}
	}
}

// nodes yields every node of the package.
func (c *checker) nodes() iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		for _, file := range c.Files {
			for n := range ast.Preorder(file) {
				if !yield(n) {
					return
				}
			}
		}
	}
}

func (c *checker) buildIndex() {
	c.index = index{
		declared:   maps.Collect(c.declarations()),
		stores:     map[*types.Var][]store{},
		arguments:  map[*types.Var][]value{},
		routes:     map[*types.Var][]ast.Expr{},
		muxAliases: map[*types.Var][]*types.Var{},
		sends:      map[*ast.CallExpr]int64{},
		tokens:     map[*types.Var][]extent{},
	}
	for n := range c.nodes() {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for i, target := range n.Lhs {
				c.addStore(target, store{nth(n.Rhs, i), n.End()})
			}
		case *ast.ValueSpec:
			for i := 0; i < len(n.Names) && len(n.Values) > 0; i++ {
				c.addStore(n.Names[i], store{nth(n.Values, i), n.End()})
			}
		case *ast.RangeStmt:
			c.addStore(n.Value, store{value: value{expr: n.X}})
		case *ast.CompositeLit:
			for field, e := range c.fields(n) {
				c.stores[field] = append(c.stores[field], store{value: value{expr: e}})
			}
		case *ast.CallExpr:
			c.calls = append(c.calls, n)
		}
	}
	for _, call := range c.calls { // last, since a callee may be in a variable
		c.addArguments(call)
		c.addRoutes(call)
	}
	c.addSends()
}

// nth returns the ith value on the right of an assignment, or of a return statement.
func nth(values []ast.Expr, i int) value {
	if len(values) == 1 {
		return value{values[0], i}
	}
	return value{expr: values[i]}
}

func (c *checker) addStore(target ast.Expr, s store) {
	if element, ok := target.(*ast.IndexExpr); ok {
		target, s.end = element.X, token.NoPos
	}
	if field, ok := target.(*ast.SelectorExpr); ok && field.Sel.Name == "Transport" {
		c.customized = append(c.customized, field.X)
	} else if c.isDefault(target) {
		c.customized = append(c.customized, target)
	}
	if v := c.variable(target); v != nil {
		c.stores[v] = append(c.stores[v], s)
	}
}

// fields yields the fields that a struct literal sets, and their values.
func (c *checker) fields(literal *ast.CompositeLit) iter.Seq2[*types.Var, ast.Expr] {
	return func(yield func(*types.Var, ast.Expr) bool) {
		t := c.TypesInfo.TypeOf(literal)
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			t = pointer.Elem()
		}
		structure, ok := t.Underlying().(*types.Struct)
		for i := 0; ok && i < len(literal.Elts); i++ {
			if pair, keyed := literal.Elts[i].(*ast.KeyValueExpr); keyed {
				ok = yield(c.variable(pair.Key), pair.Value)
			} else {
				ok = yield(structure.Field(i).Origin(), literal.Elts[i])
			}
		}
	}
}

// passed yields each argument of a call with its parameter.
func (c *checker) passed(call *ast.CallExpr, signature *types.Signature) iter.Seq2[*types.Var, ast.Expr] {
	return func(yield func(*types.Var, ast.Expr) bool) {
		args, params := call.Args, signature.Params()
		if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
			if selection := c.TypesInfo.Selections[selector]; selection != nil && selection.Kind() == types.MethodExpr {
				args = args[1:]
			}
		}
		for i, arg := range args {
			if params.Len() == 0 || !yield(params.At(min(i, params.Len()-1)), arg) {
				return
			}
		}
	}
}

func (c *checker) addArguments(call *ast.CallExpr) {
	for _, callee := range c.functions(call.Fun, nil) {
		for param, arg := range c.passed(call, callee.signature) {
			c.arguments[param] = append(c.arguments[param], value{expr: arg})
		}
	}
	// What the library passes to a callback comes from the call that took the callback.
	for _, arg := range c.callbacks(call) {
		for _, callback := range c.functions(arg, nil) {
			for param := range callback.signature.Params().Variables() {
				c.arguments[param] = append(c.arguments[param], value{expr: call})
			}
		}
	}
}

// addRoutes notes mux.Handle(pattern, h) and the like, on any router.
func (c *checker) addRoutes(call *ast.CallExpr) {
	fn := c.callee(call)
	if decl := c.declared[fn]; decl != nil {
		// A function that is passed a mux may add to it.
		for param, arg := range c.passed(call, fn.Signature()) {
			if mux := c.variable(arg); mux != nil && c.isHandler(param.Type()) {
				c.muxAliases[mux] = append(c.muxAliases[mux], param)
			}
		}
		return
	}
	mux := c.variable(c.receiver(call))
	if mux == nil || !c.isHandler(mux.Type()) {
		return
	}
	for _, arg := range call.Args {
		if c.isHandler(c.TypesInfo.TypeOf(arg)) {
			c.routes[mux] = append(c.routes[mux], arg)
		}
	}
}

// isHandler reports whether t is an http.Handler, or a function that can be made one.
func (c *checker) isHandler(t types.Type) bool {
	if signature, ok := t.(*types.Signature); ok {
		return signature.Params().Len() == 2 && isType(signature.Params().At(0).Type(), "net/http.ResponseWriter")
	}
	return c.method(t, "ServeHTTP") != nil
}

// results yields the ith value of each of a function's return statements.
func results(body *ast.BlockStmt, i int) iter.Seq[value] {
	return func(yield func(value) bool) {
		for n := range ownNodes(body) {
			if n, ok := n.(*ast.ReturnStmt); ok && len(n.Results) > 0 && !yield(nth(n.Results, i)) {
				return
			}
		}
	}
}

package uvvet

import (
	"go/ast"
	"go/types"
	"iter"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// callee returns the function or method that a call names, or nil if it calls a value.
func (c *checker) callee(call *ast.CallExpr) *types.Func {
	fn, _ := typeutil.Callee(c.TypesInfo, call).(*types.Func)
	return fn
}

// object returns what a name, or the last name of a selector, refers to.
func (c *checker) object(e ast.Expr) types.Object {
	var object types.Object
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		object = c.TypesInfo.ObjectOf(e)
	case *ast.SelectorExpr:
		object = c.TypesInfo.ObjectOf(e.Sel)
	}
	switch object := object.(type) {
	case *types.Var:
		return object.Origin()
	case *types.Func:
		return object.Origin()
	}
	return object
}

// variable returns the variable or field that e names, or nil.
func (c *checker) variable(e ast.Expr) *types.Var {
	v, _ := c.object(e).(*types.Var)
	return v
}

// calledBuiltin returns "make" for a call of make, and so on.
func (c *checker) calledBuiltin(call *ast.CallExpr) string {
	if builtin, ok := c.object(call.Fun).(*types.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

// receiver returns x for the call x.M(), or nil if the call is not of a method.
func (c *checker) receiver(call *ast.CallExpr) ast.Expr {
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && c.TypesInfo.Selections[selector] != nil {
		return selector.X
	}
	return nil
}

// fullName returns "time.Sleep" for a function or a variable, and "net/http.Client.Do" for
// a method. go-libuv's own packages go without the module's path, as in "uv.Loop.Post".
func fullName(object types.Object) string {
	name := ""
	if fn, ok := object.(*types.Func); ok {
		if fn == nil {
			return ""
		}
		if owner := receiverName(fn); owner != nil {
			name = owner.Name() + "."
		}
	}
	if object == nil || object.Pkg() == nil {
		return ""
	}
	path := object.Pkg().Path()
	if inLibrary(object.Pkg()) {
		path = object.Pkg().Name()
	}
	return path + "." + name + object.Name()
}

// shortName is [fullName] as a message shows it: "http.Client.Do".
func shortName(object types.Object) string {
	name := fullName(object)
	return name[strings.LastIndex(name, "/")+1:]
}

// receiverName returns the type that declares a method, or nil for a function.
func receiverName(fn *types.Func) *types.TypeName {
	if receiver := fn.Signature().Recv(); receiver != nil {
		return typeName(receiver.Type())
	}
	return nil
}

// typeName returns the declaration of T, given T or *T. It is nil for a type with no name.
func typeName(t types.Type) *types.TypeName {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Obj()
	}
	return nil
}

// isType reports whether t is the type with that [fullName], or a pointer to it.
func isType(t types.Type, name string) bool {
	declared := typeName(t)
	return declared != nil && fullName(declared) == name
}

// element returns T for []T, as for a variadic parameter, and any other type as it is.
func element(t types.Type) types.Type {
	if list, ok := t.(*types.Slice); ok {
		return list.Elem()
	}
	return t
}

// hasUnderlying reports whether t is a channel, a function or whatever else T stands for.
func hasUnderlying[T types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(T)
	return ok
}

// method returns t's method of that name, or nil.
func (c *checker) method(t types.Type, name string) *types.Func {
	if t == nil {
		return nil
	}
	object, _, _ := types.LookupFieldOrMethod(t, true, c.Pkg, name)
	if fn, ok := object.(*types.Func); ok {
		return fn.Origin()
	}
	return nil
}

// ownNodes yields the nodes that run when root does, parents first. It leaves out the body
// of a function literal, and the call of a go statement, but not that call's operands.
func ownNodes(root ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		more := true
		ast.PreorderStack(root, nil, func(n ast.Node, parents []ast.Node) bool {
			if len(parents) > 0 && is[*ast.GoStmt](parents[len(parents)-1]) {
				return more
			}
			more = more && yield(n)
			return more && !is[*ast.FuncLit](n)
		})
	}
}

// ownCalls yields the calls among [ownNodes].
func ownCalls(root ast.Node) iter.Seq[*ast.CallExpr] {
	return func(yield func(*ast.CallExpr) bool) {
		for n := range ownNodes(root) {
			if call, ok := n.(*ast.CallExpr); ok && !yield(call) {
				return
			}
		}
	}
}

func is[T ast.Node](n ast.Node) bool {
	_, ok := n.(T)
	return ok
}

package uvvet

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// This file is what the analyzer knows about go-libuv. It goes by signatures and by the
// library's source, so a new call needs no entry here.

const modulePath = "github.com/go-libuv/libuv"

// libraryPath matches the module's packages, less its commands, examples and tests.
var libraryPath = regexp.MustCompile(`^` + regexp.QuoteMeta(modulePath) +
	`(/(handles|reqs|sysinfo|uv)|/(uv|internal)/[a-z0-9/]+)?$`)

func inLibrary(pkg *types.Package) bool {
	return pkg != nil && libraryPath.MatchString(pkg.Path()) && !strings.Contains(pkg.Path(), "/testdata/")
}

// inThinLayer reports whether a package of the library is one of those below package uv.
func inThinLayer(pkg *types.Package) bool { return !strings.HasPrefix(pkg.Path(), modulePath+"/uv") }

// usesLibrary reports whether pkg imports the library, directly or not.
func usesLibrary(pkg *types.Package) bool {
	seen := map[*types.Package]bool{}
	var uses func(*types.Package) bool
	uses = func(pkg *types.Package) bool {
		if seen[pkg] {
			return false
		}
		seen[pkg] = true
		return inLibrary(pkg) || slices.ContainsFunc(pkg.Imports(), uses)
	}
	return uses(pkg)
}

func isTask(t types.Type) bool { return isType(t, "uv.Task") }

func takesTask(signature *types.Signature) bool {
	return slices.ContainsFunc(slices.Collect(signature.Params().Variables()), func(param *types.Var) bool {
		return isTask(param.Type())
	})
}

// isJob reports whether a parameter of the library's is for code that runs off the loop.
func isJob(fn *types.Func, param *types.Var) bool {
	signature, ok := element(param.Type()).Underlying().(*types.Signature)
	if !ok || signature.Params().Len() == 0 {
		return strings.HasPrefix(fn.Name(), "OffLoop") || param.Name() == "job"
	}
	first := signature.Params().At(0).Type()
	likeGo := isType(first, "context.Context") && signature.Params().Len() == 1 && signature.Results().Len() == 2
	likeStage := isType(first, "io.Reader") || isType(first, "io.Writer")
	return likeGo || likeStage
}

// placeOfCallback returns where the library runs a function that is passed for param, by
// code that runs in caller.
func placeOfCallback(fn *types.Func, param *types.Var, caller place) place {
	switch name := fullName(fn); {
	case isJob(fn, param):
		return startedByLoop
	case name == "uv.Loop.OnExit", name == "uv.Loop.AddCleanup":
		return unknown // the loop is ending, so blocking is the only way left to wait
	case fn.Pkg().Name() == "looptest":
		return unknown
	case fn.Pkg().Name() == "events" && caller != onLoop:
		return unknown // an emitter needs no loop
	}
	return onLoop
}

// checksOwner is the fact that a function of the library refuses a caller that is not on
// its loop.
type checksOwner struct{}

func (*checksOwner) AFact()         {}
func (*checksOwner) String() string { return "checksOwner" }

// What the library's doc comments say of a function, and of a type, that any goroutine may use.
var (
	threadSafeFunction = regexp.MustCompile(`(?i)\bany\s+goroutine\s+may\s+(call|use)\s+(it|them)\b`)
	threadSafeType     = regexp.MustCompile(`(?i)\bany\s+goroutine\s+may\s+use\s+it\b|\bfrom\s+anywhere\b`)
)

// exportOwnerChecks finds the functions of a package of the library that can lead to
// ErrWrongGoroutine without passing through one that any goroutine may call.
func exportOwnerChecks(pass *analysis.Pass) {
	c := &checker{Pass: pass}
	candidates := c.functionsNotThreadSafe()
	for found := true; found; {
		found = false
		for fn, body := range candidates {
			if c.leadsToOwnerCheck(body) {
				c.ExportObjectFact(fn, new(checksOwner))
				delete(candidates, fn)
				found = true
			}
		}
	}
}

func (c *checker) functionsNotThreadSafe() map[*types.Func]*ast.BlockStmt {
	safeTypes := map[types.Object]bool{}
	for _, file := range c.Files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok && threadSafeType.MatchString(decl.Doc.Text()) {
				if spec, ok := decl.Specs[0].(*ast.TypeSpec); ok {
					safeTypes[c.object(spec.Name)] = true
				}
			}
		}
	}
	bodies := map[*types.Func]*ast.BlockStmt{}
	for fn, decl := range c.declarations() {
		if !threadSafeFunction.MatchString(decl.Doc.Text()) && !safeTypes[receiverName(fn)] && !c.crossesToLoop(decl.Body) {
			bodies[fn] = decl.Body
		}
	}
	return bodies
}

// crossesToLoop reports whether a function hands work to the loop, and so expects to be
// called from elsewhere.
func (c *checker) crossesToLoop(body *ast.BlockStmt) bool {
	return c.callsAny(body, "uv.Loop.Post", "uv.Call", "module.Blocking", "module.Anywhere")
}

func (c *checker) leadsToOwnerCheck(body *ast.BlockStmt) bool {
	compared := map[ast.Node]bool{} // testing for the error is not raising it
	for n := range ownNodes(body) {
		switch n := n.(type) {
		case *ast.CallExpr:
			fn := c.callee(n)
			if fullName(fn) == "errors.Is" {
				compared[n.Args[1]] = true
			}
			if fn != nil && c.ImportObjectFact(fn, new(checksOwner)) {
				return true
			}
		case *ast.SelectorExpr:
			compared[n.Sel] = compared[n]
		case *ast.Ident:
			if n.Name == "ErrWrongGoroutine" && !compared[n] {
				return true
			}
		}
	}
	return false
}

// isLoopOnly reports whether fn is a call of the library's that only its loop may make.
func (c *checker) isLoopOnly(fn *types.Func) bool {
	if fn == nil || !inLibrary(fn.Pkg()) {
		return false
	}
	receiver := fn.Signature().Recv()
	switch {
	case fullName(fn) == "uv.Loop.Check":
		return false // it is the way to ask
	case receiver == nil && !takesLibraryValue(fn):
		return false // such as uv.Run, which makes its own loop
	case receiver != nil && types.IsInterface(receiver.Type()):
		return c.isLoopOnly(c.implementation(fn))
	}
	return c.ImportObjectFact(fn, new(checksOwner))
}

func takesLibraryValue(fn *types.Func) bool {
	return slices.ContainsFunc(slices.Collect(fn.Signature().Params().Variables()), func(param *types.Var) bool {
		name := typeName(param.Type())
		return name != nil && inLibrary(name.Pkg())
	})
}

// implementation returns a concrete form of an interface's method, from the same package.
func (c *checker) implementation(abstract *types.Func) *types.Func {
	wanted := abstract.Signature().Recv().Type().Underlying().(*types.Interface)
	scope := abstract.Pkg().Scope()
	for _, name := range scope.Names() {
		declared, ok := scope.Lookup(name).(*types.TypeName)
		if !ok || !declared.Exported() || !types.Implements(types.NewPointer(declared.Type()), wanted) {
			continue
		}
		if fn := c.method(declared.Type(), abstract.Name()); !types.IsInterface(fn.Signature().Recv().Type()) {
			return fn
		}
	}
	return nil
}

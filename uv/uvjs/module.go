package uvjs

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"
)

// A Module is something that scripts can require. A runtime loads it on first use.
type Module struct {
	// Name is what a script passes to require, with or without "node:". If it begins
	// with "internal/", only modules that are made by [Script] can require it.
	Name string
	// Globals names the exports that are also global variables. The module's own name
	// stands for all of its exports, as with console.
	Globals []string
	// Load fills in module.exports, or replaces it.
	Load Loader
}

// A Loader sets up a module in one runtime. It runs as a function given to
// [Runtime.Do] does, and its error is thrown at the script.
type Loader func(r *Runtime, module *goja.Object) error

// Exports returns the loader of a module that is written in Go. Each value is
// converted by [goja.Runtime.ToValue]. A function runs as one given to [Runtime.Do] does,
// and an error that it returns is thrown as [Runtime.NewError] makes it.
func Exports(values func(r *Runtime) map[string]any) Loader {
	return func(r *Runtime, module *goja.Object) error {
		exports := r.objectOf(values(r))
		for _, name := range exports.Keys() {
			fn, isFunction := goja.AssertFunction(exports.Get(name))
			_, isClass := goja.AssertConstructor(exports.Get(name))
			if isFunction && !isClass {
				define(exports, name, r.function(name, 0, r.hostFunction(fn)))
			}
		}
		return module.Set("exports", exports)
	}
}

// hostFunction calls fn through enter, and replaces goja's GoError, which would give the
// script the Go error itself, with all of its methods.
func (r *Runtime) hostFunction(fn goja.Callable) nativeFunction {
	return func(c goja.FunctionCall) goja.Value {
		value, err := r.enter(call{fn, c.This, c.Arguments})
		if exception, ok := unwrapTo[*goja.Exception](err); ok {
			err = cmp.Or(exception.Unwrap(), err)
		}
		r.rethrow(err)
		return value
	}
}

// Script returns the loader of a CommonJS module, which is compiled once for all
// runtimes. Stack traces call it filename. Unless binding is nil, the source sees what
// that returns as its variable binding, with each value converted by
// [goja.Runtime.ToValue].
func Script(filename, source string, binding func(r *Runtime) map[string]any) Loader {
	compiled := sync.OnceValues(func() (*goja.Program, error) {
		return compile(filename, "(function(exports, require, module, binding) {"+source+"\n})")
	})
	return func(r *Runtime, module *goja.Object) error {
		program, err := compiled()
		if err != nil {
			return err
		}
		bound := goja.Undefined()
		if binding != nil {
			bound = r.objectOf(binding(r))
		}
		exports, body := module.Get("exports"), exported(must(r.vm.RunProgram(program)))
		body(goja.FunctionCall{This: exports, Arguments: []goja.Value{exports, r.trustedRequire(), module, bound}})
		return nil
	}
}

func (r *Runtime) objectOf(values map[string]any) *goja.Object {
	object := r.vm.NewObject()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := r.vm.ToValue(values[name])
		_, given := values[name].(goja.Value)
		if _, isFunction := goja.AssertFunction(value); isFunction && !given {
			r.rename(value.(*goja.Object), name)
		}
		define(object, name, value)
	}
	return object
}

// modules is the state of a runtime's require.
type modules struct {
	loaded  map[string]*goja.Object
	trusted goja.Value // the require that also finds internal modules
	// requireOther loads what is not a Module. It is nil unless the host grants that.
	requireOther func(name string) (goja.Value, error)
}

// findModule returns nil if there is none.
func (r *Runtime) findModule(name string) *Module {
	for _, modules := range [][]Module{r.config.modules, builtins} {
		for i, m := range slices.Backward(modules) {
			if m.Name == name {
				return &modules[i]
			}
		}
	}
	return nil
}

// builtin returns the exports of a module that exists, and may throw.
func (r *Runtime) builtin(name string) goja.Value {
	if module := r.modules.loaded[name]; module != nil {
		return module.Get("exports")
	}
	module := r.vm.NewObject()
	define(module, "exports", r.vm.NewObject())
	r.modules.loaded[name] = module // first, for the sake of cycles
	if err := r.do(func() { r.rethrow(r.findModule(name).Load(r, module)) }); err != nil {
		delete(r.modules.loaded, name)
		r.rethrow(err)
	}
	return module.Get("exports")
}

// callExport calls a function of a module, and may throw.
func (r *Runtime) callExport(module, name string, args ...any) goja.Value {
	return r.callMethod(r.builtin(module).ToObject(r.vm), name, args...)
}

func (r *Runtime) callMethod(object *goja.Object, name string, args ...any) goja.Value {
	method, ok := goja.AssertFunction(object.Get(name))
	if !ok {
		panic(r.vm.NewTypeError("%s is not a function", name))
	}
	return must(method(object, r.values(args)...))
}

// require is the script's function.
func (r *Runtime) require(c goja.FunctionCall) goja.Value {
	if !goja.IsString(c.Argument(0)) {
		r.rethrow(r.do(func() { r.callExport("internal/errors", "checkString", c.Argument(0), "id") }))
	}
	id := c.Argument(0).String()
	if r.isBuiltin(id) {
		return r.builtin(strings.TrimPrefix(id, "node:"))
	}
	if r.modules.requireOther == nil {
		panic(r.moduleNotFound(id))
	}
	exports, err := r.modules.requireOther(id)
	r.rethrow(err)
	return exports
}

func (r *Runtime) moduleNotFound(id string) *goja.Object {
	err := r.newError(r.calls.plainError, "Cannot find module '"+id+"'")
	define(err, "code", r.vm.ToValue("MODULE_NOT_FOUND"))
	return err
}

func (r *Runtime) trustedRequire() goja.Value {
	if r.modules.trusted == nil {
		r.modules.trusted = r.function("require", 1, func(c goja.FunctionCall) goja.Value {
			if name := c.Argument(0).String(); r.findModule(name) != nil {
				return r.builtin(name)
			}
			return r.require(c)
		})
	}
	return r.modules.trusted
}

package uvjs

import (
	"embed"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/buffer"
	"github.com/dop251/goja_nodejs/url"
)

//go:embed lib
var lib embed.FS

// libPrefix begins the names that stack traces have for those files.
const libPrefix = "uvjs:"

// builtins are the modules that every script has. None of them reaches outside the runtime.
var builtins []Module

func init() { // as a variable's value, they would refer to themselves
	builtins = []Module{
		{Name: "buffer", Globals: []string{"Buffer"}, Load: loadBuffer},
		{Name: "url", Globals: []string{"URL", "URLSearchParams"}, Load: loadURL},
		{Name: "console", Globals: []string{"console"}, Load: fromLib("console", nil)},
		{Name: "process", Globals: []string{"process"}, Load: fromLib("process", (*Runtime).processBinding)},
		{Name: "timers", Load: loadTimers},
		{Name: "timers/promises", Load: fromLib("timers_promises", nil)},
		{Name: "async_hooks", Load: fromLib("async_hooks", (*Runtime).asyncStoreBinding)},
		{Name: "events", Load: fromLib("events", nil)},
		{Name: "util", Load: fromLib("util", nil)},

		{Name: "internal/output", Load: fromLib("output", (*Runtime).outputBinding)},
		{Name: "internal/errors", Load: fromLib("errors", nil)},
		{Name: "internal/inspect", Load: fromLib("inspect", nil)},
		{Name: "internal/events_wait", Load: fromLib("events_wait", nil)},
		{Name: "internal/abort", Globals: []string{"AbortController", "AbortSignal"}, Load: fromLib("abort", nil)},
		{Name: "internal/dom_exception", Globals: []string{"DOMException"}, Load: fromLib("dom_exception", nil)},
		{Name: "internal/event_target", Globals: []string{"Event", "CustomEvent", "EventTarget"}, Load: fromLib("event_target", nil)},
		{Name: "internal/scheduling", Globals: schedulingGlobals, Load: loadScheduling},
	}
}

func fromLib(name string, binding func(*Runtime) map[string]any) Loader {
	return Script(libPrefix+name, string(must(lib.ReadFile("lib/"+name+".js"))), binding)
}

func loadURL(r *Runtime, module *goja.Object) error {
	url.Require(r.vm, module)
	return nil
}

// loadBuffer guards alloc, in which goja_nodejs would repeat a fill of no bytes for ever,
// where nothing can interrupt it.
func loadBuffer(r *Runtime, module *goja.Object) error {
	buffer.Require(r.vm, module)
	class := module.Get("exports").ToObject(r.vm).Get("Buffer").ToObject(r.vm)
	r.wrap(class, "alloc", 3, func(alloc nativeFunction, c goja.FunctionCall) goja.Value {
		fill, encoding := c.Argument(1), c.Argument(2)
		if !goja.IsString(encoding) {
			encoding = goja.Undefined()
		}
		switch {
		case !goja.IsString(fill) || len(buffer.DecodeBytes(r.vm, fill, encoding)) > 0:
		case fill.String() == "":
			c.Arguments = c.Arguments[:1]
		default:
			panic(r.callExport("internal/errors", "invalidValue", "value", fill))
		}
		return alloc(c)
	})
	return nil
}

// Goja lacks these symbols. Like its own well-known ones, they serve all runtimes.
var (
	disposeSymbol      = goja.NewSymbol("Symbol.dispose")
	asyncDisposeSymbol = goja.NewSymbol("Symbol.asyncDispose")
)

func (r *Runtime) defineGlobals() {
	r.modules.loaded = map[string]*goja.Object{}
	global, symbol := r.vm.GlobalObject(), r.calls.symbol
	check(symbol.DefineDataProperty("dispose", disposeSymbol, goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE))
	check(symbol.DefineDataProperty("asyncDispose", asyncDisposeSymbol, goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE))
	define(global, "global", global)
	define(global, "require", r.function("require", 1, r.require))
	for _, modules := range [][]Module{builtins, r.config.modules} {
		for _, m := range modules {
			for _, name := range m.Globals {
				r.defineLazily(name, m.Name)
			}
		}
	}
}

// defineLazily adds a global variable whose module is loaded when it is first read.
// From then on, or once it is set, it is an ordinary variable.
func (r *Runtime) defineLazily(name, module string) {
	global := r.vm.GlobalObject()
	access := r.function(name, 0, func(c goja.FunctionCall) goja.Value {
		value := c.Argument(0)
		if len(c.Arguments) == 0 {
			value = r.builtin(module)
			if name != module {
				value = value.ToObject(r.vm).Get(name)
			}
		}
		// This fails only if the script has frozen the global object, and then the getter stays.
		_ = global.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_NOT_SET)
		return value
	})
	check(global.DefineAccessorProperty(name, access, access, goja.FLAG_TRUE, goja.FLAG_TRUE))
}

// asyncStoreBinding gives lib/async_hooks.js one value that follows the script's callbacks.
func (r *Runtime) asyncStoreBinding() map[string]any {
	return map[string]any{
		"get": func(goja.FunctionCall) goja.Value {
			value, _ := r.asyncStore.Get(r.loop)
			return value
		},
		"set": func(c goja.FunctionCall) goja.Value {
			values := r.host.Snapshot()
			r.asyncStore.Run(r.loop, c.Argument(0), func() { values = r.host.Snapshot() })
			r.host.Restore(values)
			return nil
		},
	}
}

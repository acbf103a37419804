package uvjs

import (
	"fmt"
	"math"

	"github.com/dop251/goja"

	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/uv"
)

// timers holds a runtime's timeouts and immediates.
type timers struct {
	pending queue.List[scheduled]
	byID    map[string]*timeout // the pending ones that were converted to a number
	lastID  int

	timeoutClass, immediateClass  *goja.Object // their prototypes, made on first use
	warnedOfNegative, warnedOfNaN bool
}

// scheduled is a timeout or an immediate.
type scheduled interface {
	clear()
	setRef(referenced bool)
	hasRef() bool
	pause() // takes it off a loop that is ending
}

func (s *timers) stopAll() {
	for s.pending.First() != nil {
		s.pending.First().Value.clear()
	}
}

var schedulingGlobals = []string{
	"setTimeout", "clearTimeout", "setInterval", "clearInterval", "setImmediate", "clearImmediate", "queueMicrotask",
}

func loadScheduling(r *Runtime, module *goja.Object) error {
	exports := module.Get("exports").ToObject(r.vm)
	add := func(name string, length int, fn nativeFunction) *goja.Object {
		object := r.function(name, length, fn)
		define(exports, name, object)
		return object
	}
	promisified := r.callMethod(r.calls.symbol, "for", "nodejs.util.promisify.custom").(*goja.Symbol)
	addPromisified := func(name string, length int, fn nativeFunction) {
		get := r.function(name, 0, func(goja.FunctionCall) goja.Value { return r.builtin("timers/promises").ToObject(r.vm).Get(name) })
		check(add(name, length, fn).DefineAccessorPropertySymbol(promisified, get, nil, goja.FLAG_FALSE, goja.FLAG_TRUE))
	}
	addPromisified("setTimeout", 2, func(c goja.FunctionCall) goja.Value { return r.newTimeout(c, false) })
	addPromisified("setImmediate", 1, r.newImmediate)
	add("setInterval", 2, func(c goja.FunctionCall) goja.Value { return r.newTimeout(c, true) })
	add("clearTimeout", 1, r.clearTimeout)
	add("clearInterval", 1, r.clearTimeout)
	add("clearImmediate", 1, clearImmediate)
	add("queueMicrotask", 1, r.queueMicrotask)
	return nil
}

func loadTimers(r *Runtime, module *goja.Object) error {
	exports, scheduling := module.Get("exports").ToObject(r.vm), r.builtin("internal/scheduling").ToObject(r.vm)
	for _, name := range schedulingGlobals {
		if name != "queueMicrotask" {
			define(exports, name, scheduling.Get(name))
		}
	}
	promises := r.function("promises", 0, func(goja.FunctionCall) goja.Value { return r.builtin("timers/promises") })
	return exports.DefineAccessorProperty("promises", promises, nil, goja.FLAG_TRUE, goja.FLAG_TRUE)
}

// behind returns the Go side of a timeout or an immediate.
func behind[T scheduled](value goja.Value) (target T, ok bool) {
	// Export would copy an ordinary object, with all that it refers to.
	if object, isObject := value.(*goja.Object); isObject && (object.ExportType() == timeoutType || object.ExportType() == immediateType) {
		target, ok = object.Export().(T)
	}
	return target, ok
}

// method makes a method of a timeout or an immediate. If fn returns nil, it returns this.
func method[T scheduled](r *Runtime, name string, fn func(T) goja.Value) *goja.Object {
	return r.function(name, 0, func(c goja.FunctionCall) goja.Value {
		r.unwindIfEnded()
		target, ok := behind[T](c.This)
		if !ok {
			return c.This // Node does not check it
		}
		if result := fn(target); result != nil {
			return result
		}
		return c.This
	})
}

// newClass returns a prototype with what timeouts and immediates have in common.
func (r *Runtime) newClass(name string) *goja.Object {
	prototype := r.vm.NewObject()
	constructor := r.function(name, 0, func(goja.FunctionCall) goja.Value { panic(r.vm.NewTypeError("Illegal constructor")) })
	defineHidden(constructor, "prototype", prototype)
	defineHidden(prototype, "constructor", constructor)
	defineHidden(prototype, "ref", method(r, "ref", func(s scheduled) goja.Value { s.setRef(true); return nil }))
	defineHidden(prototype, "unref", method(r, "unref", func(s scheduled) goja.Value { s.setRef(false); return nil }))
	defineHidden(prototype, "hasRef", method(r, "hasRef", func(s scheduled) goja.Value { return r.vm.ToValue(s.hasRef()) }))
	dispose := method(r, "[Symbol.dispose]", func(s scheduled) goja.Value { s.clear(); return goja.Undefined() })
	check(prototype.DefineDataPropertySymbol(disposeSymbol, dispose, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	return prototype
}

// defineHidden adds a property that is not enumerable, as a class's methods are.
func defineHidden(object *goja.Object, name string, value goja.Value) {
	check(object.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

func (r *Runtime) newInstance(target goja.DynamicObject, prototype *goja.Object) *goja.Object {
	object := r.vm.NewDynamicObject(target)
	check(object.SetPrototype(prototype))
	return object
}

// delayOf returns a delay in milliseconds. As in Node, one that is out of range is 1,
// and some of those bring a warning.
func (r *Runtime) delayOf(value goja.Value) float64 {
	if goja.IsUndefined(value) {
		return 1
	}
	s, delay := &r.timers, value.ToNumber().ToFloat()
	warn := func(name, problem string) {
		r.warn(name, fmt.Sprintf("%v %s.\nTimeout duration was set to 1.", r.vm.ToValue(delay), problem))
	}
	switch {
	case delay > float64(uv.MaxDelay.Milliseconds()):
		warn("TimeoutOverflowWarning", "does not fit into a 32-bit signed integer")
	case delay >= 1:
		return delay
	case delay < 0 && !s.warnedOfNegative:
		s.warnedOfNegative = true
		warn("TimeoutNegativeWarning", "is a negative number")
	case math.IsNaN(delay) && !s.warnedOfNaN:
		s.warnedOfNaN = true
		warn("TimeoutNaNWarning", "is not a number")
	}
	return 1
}

package uvjs

import (
	"github.com/dop251/goja"
)

// Goja counts only the calls that pass through JavaScript. A built-in function that calls
// itself would go on until Go's stack overflows, and that ends the process. These guards
// cover the ones that a cycle or deep nesting in a script's data can set off.

const (
	// maxCallDepth is about what Node allows. Goja has no limit of its own.
	maxCallDepth = 10_000
	// maxNesting is for the levels of an array or of JSON.
	maxNesting = 10_000
	// maxConversions is for conversions to a string that are under way at once.
	maxConversions = 500
)

func (r *Runtime) limitRecursion() {
	r.vm.SetMaxCallStackSize(maxCallDepth)
	prototypeOf := func(class string) *goja.Object { return r.vm.Get(class).ToObject(r.vm).Get("prototype").ToObject(r.vm) }
	conversions := 0
	counted := func(convert nativeFunction, c goja.FunctionCall) goja.Value {
		conversions++
		defer func() { conversions-- }()
		r.refuseDepth(conversions > maxConversions)
		return convert(c)
	}
	r.wrap(prototypeOf("Error"), "toString", 0, counted)
	r.wrap(prototypeOf("RegExp"), "toString", 0, counted)
	r.wrap(prototypeOf("Array"), "toString", 0, counted)
	r.wrap(prototypeOf("Object"), "toLocaleString", 0, counted)
	r.wrap(prototypeOf("Array"), "flat", 0, func(flat nativeFunction, c goja.FunctionCall) goja.Value {
		r.refuseDepth(c.Argument(0).ToFloat() > maxNesting && nestsDeeperThan(c.This, maxNesting))
		return flat(c)
	})
	json := r.vm.Get("JSON").ToObject(r.vm)
	r.wrap(json, "stringify", 3, func(stringify nativeFunction, c goja.FunctionCall) goja.Value {
		c.Arguments = []goja.Value{c.Argument(0), r.limitingReplacer(c.Argument(1)), c.Argument(2)}
		return counted(stringify, c)
	})
	r.wrap(json, "parse", 2, func(parse nativeFunction, c goja.FunctionCall) goja.Value {
		text := c.Argument(0).ToString()
		r.refuseDepth(jsonNestsDeeperThan(text.String(), maxNesting))
		return parse(goja.FunctionCall{This: c.This, Arguments: []goja.Value{text, c.Argument(1)}})
	})
}

// limitingReplacer returns a replacer for JSON.stringify that does what the script's does, and
// refuses deep nesting. It sees each value once, so no getter runs twice. A list of keys cannot
// be combined with a function, and is returned as it is.
func (r *Runtime) limitingReplacer(replacer goja.Value) goja.Value {
	replace, isFunction := goja.AssertFunction(replacer)
	if _, isObject := replacer.(*goja.Object); isObject && !isFunction {
		return replacer
	}
	var path []goja.Value // from the outermost object to the last one seen
	return r.vm.ToValue(func(c goja.FunctionCall) goja.Value {
		r.unwindIfEnded()
		value := c.Argument(1)
		if isFunction {
			value = must(replace(c.This, c.Arguments...))
		}
		if _, isObject := value.(*goja.Object); isObject {
			for len(path) > 0 && !path[len(path)-1].SameAs(c.This) {
				path = path[:len(path)-1]
			}
			path = append(path, value)
			r.refuseDepth(len(path) > maxNesting)
		}
		return value
	})
}

// wrap puts around in the place of a built-in method.
func (r *Runtime) wrap(owner *goja.Object, name string, length int, around func(nativeFunction, goja.FunctionCall) goja.Value) {
	original := exported(owner.Get(name))
	defineHidden(owner, name, r.function(name, length, func(c goja.FunctionCall) goja.Value { return around(original, c) }))
}

func (r *Runtime) refuseDepth(tooDeep bool) {
	if tooDeep {
		panic(r.overflowError())
	}
}

func (r *Runtime) overflowError() *goja.Object {
	return r.newError(r.calls.rangeError, "Maximum call stack size exceeded")
}

func nestsDeeperThan(value goja.Value, levels int) bool {
	array, ok := value.(*goja.Object)
	if !ok || array.ClassName() != "Array" {
		return false
	}
	if levels == 0 {
		return true
	}
	for i := range array.Get("length").ToInteger() {
		if nestsDeeperThan(array.GetIdx(i), levels-1) {
			return true
		}
	}
	return false
}

func jsonNestsDeeperThan(text string, levels int) bool {
	if len(text) <= levels {
		return false
	}
	inString := false
	for i := 0; i < len(text) && levels >= 0; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == '{':
			levels--
		case c == ']' || c == '}':
			levels++
		}
	}
	return levels < 0
}

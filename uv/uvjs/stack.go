package uvjs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja"
)

// maxFrames keeps the report of endless recursion short.
const maxFrames = 20

// stackOf leaves out the frames of native functions and of the built-in modules.
func stackOf(frames []goja.StackFrame) (stack []string) {
	for _, frame := range frames {
		at := frame.Position()
		if at.Line == 0 || frame.SrcName() == frameFile || strings.HasPrefix(frame.SrcName(), libPrefix) {
			continue
		}
		place := fmt.Sprintf("%s:%d:%d", cmp.Or(at.Filename, "<eval>"), at.Line, at.Column)
		if name := frame.FuncName(); name != "<anonymous>" {
			place = name + " (" + place + ")"
		}
		stack = append(stack, place)
		if len(stack) == maxFrames {
			break
		}
	}
	return stack
}

// offerCaptureStackTrace adds V8's Error.captureStackTrace, which many packages call without
// asking whether it exists. Goja's frames have only the name of a function, so that is how
// the second argument is found among them.
func (r *Runtime) offerCaptureStackTrace() {
	class := r.calls.plainError.ToObject(r.vm)
	toString := exported(class.Get("prototype").ToObject(r.vm).Get("toString"))
	defineHidden(class, "captureStackTrace", r.function("captureStackTrace", 2, func(c goja.FunctionCall) goja.Value {
		target, isObject := c.Argument(0).(*goja.Object)
		if !isObject {
			panic(r.vm.NewTypeError("Invalid argument %s", c.Argument(0)))
		}
		frames := r.vm.CaptureCallStack(2*maxFrames, nil)
		if above, ok := c.Argument(1).(*goja.Object); ok {
			name := fmt.Sprint(above.Get("name"))
			frames = frames[1+slices.IndexFunc(frames, func(f goja.StackFrame) bool { return f.FuncName() == name }):]
		}
		report := Error{Message: toString(goja.FunctionCall{This: target}).String(), Stack: stackOf(frames)}
		defineHidden(target, "stack", r.vm.ToValue(report.Error()))
		return nil
	}))
}

package uvjs

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/dop251/goja"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/uv"
)

var (
	// ErrClosed refuses a call to a runtime after [Runtime.Close].
	ErrClosed = errors.New("the script's runtime is closed")
	// ErrStopped says that [Runtime.Stop] has ended the runtime.
	ErrStopped = errors.New("the script was stopped")
)

// An Error is what a script threw or rejected a promise with, or the place where it
// was interrupted. Its methods run no JavaScript, so any goroutine may use it, but for
// its Value.
type Error struct {
	// Value is what was thrown. It is nil for an interrupt.
	Value goja.Value
	// Message is the value as text, such as "TypeError: x is not a function".
	Message string
	// Stack is the script's innermost calls, such as "main (app.js:3:9)".
	Stack []string

	r     *Runtime
	cause error
}

// Error returns the message and the stack.
func (e *Error) Error() string {
	return strings.Join(append([]string{e.Message}, e.Stack...), "\n    at ")
}

// Unwrap returns the Go error that the value was made from, or the cause of the
// interrupt, or nil.
func (e *Error) Unwrap() error { return e.cause }

// An ExitError says that a script has ended by itself.
type ExitError struct {
	// Code is the status that Node would exit with.
	Code int
	// Err is the [*Error] that nobody caught, or the [*uv.PanicError] or
	// [uv.ErrGoexit] of Go code that the script called. It is nil if the script called
	// process.exit, or set process.exitCode.
	Err error
}

// Error gives the uncaught error, or else the status.
func (e *ExitError) Error() string {
	if e.Err != nil {
		return e.Err.Error()
	}
	return fmt.Sprint("the script exited with status ", e.Code)
}

// Unwrap returns Err.
func (e *ExitError) Unwrap() error { return e.Err }

// explain turns an error of goja's into an Error, and returns any other as it is.
func (r *Runtime) explain(err error) error {
	if err == nil {
		return nil
	}
	if interrupt, ok := unwrapTo[*goja.InterruptedError](err); ok {
		return r.explainInterrupt(interrupt)
	}
	switch err := err.(type) { //nolint:errorlint // one that the host has wrapped is the host's
	case *goja.StackOverflowError:
		return r.describe(r.errorValue(err), err.Stack())
	case *goja.Exception:
		return r.describe(err.Value(), err.Stack())
	}
	return err
}

func (r *Runtime) explainInterrupt(interrupt *goja.InterruptedError) error {
	cause := cmp.Or(r.ended(), error(interrupt))
	if wraps[*ExitError](cause) {
		return cause
	}
	return &Error{Message: cause.Error(), Stack: stackOf(interrupt.Stack()), cause: cause}
}

func (r *Runtime) describe(value goja.Value, frames []goja.StackFrame) *Error {
	e := &Error{Value: value, Message: "a value that cannot be shown", Stack: stackOf(frames), r: r}
	// The value's getters are the script's code, which may throw again or never return.
	_ = r.do(func() {
		object, isObject := value.(*goja.Object)
		switch {
		case !isObject:
			e.Message = value.String()
		case object.ClassName() == "Error":
			e.cause = r.causeOf(object)
			e.Message = object.String()
		default:
			e.Message = r.callExport("internal/inspect", "inspect", value).String()
		}
	})
	return e
}

// NewError returns err as a value to throw at the script: a Go function does that by
// panicking with it. It is an Error with err's text, and with Node's code if err is one
// of libuv's. Unlike [goja.Runtime.NewGoError], it shows the script no Go value and no
// Go stack. If the script lets it through, the [*Error] wraps err; and for an [*Error]
// of this runtime, NewError returns the value that was thrown.
func (r *Runtime) NewError(err error) goja.Value {
	r.own("uvjs.Runtime.NewError")
	return r.errorValue(err)
}

func (r *Runtime) errorValue(err error) goja.Value {
	if thrown, ok := err.(*Error); ok && thrown.r == r { //nolint:errorlint // a wrapped one has more to say
		return thrown.Value
	}
	if exception, ok := unwrapTo[*goja.Exception](err); ok {
		return exception.Value()
	}
	if isOverflow(err) {
		return r.overflowError()
	}
	text := fmt.Sprint(err)
	if failure, ok := errors.AsType[*uv.PanicError](err); ok {
		text = fmt.Sprint("panic: ", failure.Value)
	}
	object := r.newError(r.calls.plainError, text)
	cause := r.vm.NewDynamicObject(&goCause{err: err})
	check(object.DefineDataPropertySymbol(causeKey, cause, goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE))
	if code, ok := errors.AsType[libuv.Errno](err); ok {
		define(object, "code", r.vm.ToValue(code.Name()))
	}
	return object
}

func (r *Runtime) newError(class goja.Value, message string) *goja.Object {
	return must(r.vm.New(class, r.vm.ToValue(message)))
}

// define adds an ordinary property, without calling any setter that a script has put
// on a prototype.
func define(object *goja.Object, name string, value goja.Value) {
	check(object.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE))
}

var causeKey = goja.NewSymbol("cause")

// A goCause keeps a Go error on an Error. To the script it is an empty object.
type goCause struct {
	properties
	err error
}

func (r *Runtime) causeOf(object *goja.Object) error {
	if hidden := object.GetSymbol(causeKey); hidden != nil {
		if cause, ok := hidden.Export().(*goCause); ok {
			return cause.err
		}
	}
	return errors.Unwrap(r.thrown(object)) // in case it is goja's GoError
}

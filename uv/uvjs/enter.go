package uvjs

import (
	"errors"
	"runtime/debug"

	"github.com/dop251/goja"

	"github.com/go-libuv/libuv/uv"
)

// Goja runs its promise jobs as soon as an outermost call returns, which would put them
// before the ticks, and in the middle of Go's callback. But a function that it exports
// to Go does not run them, and within that no call is an outermost one. So every call
// is made inside such a function, and the jobs wait for a microtask of the loop.
var frameProgram = goja.MustCompile(frameFile, `(body) => () => { body() }`, true)

const frameFile = "uvjs"

// A call is a function with its receiver and arguments.
type call struct {
	fn   goja.Callable
	this goja.Value
	args []goja.Value
}

// calls is the state of the way into JavaScript. The call and its outcome pass through
// here, so that an entry allocates nothing.
type calls struct {
	inFrame func() // makes the next call
	next    call
	value   goja.Value
	err     error
	depth   int

	// The classes, taken before a script can replace them.
	plainError, rangeError goja.Value
	symbol                 *goja.Object
}

func (r *Runtime) prepareCalls() {
	c := &r.calls
	body := r.function("", 0, func(goja.FunctionCall) goja.Value {
		next := c.next
		c.next = call{}
		c.value, c.err = next.fn(next.this, next.args...)
		return nil
	})
	frame := exported(exported(must(r.vm.RunProgram(frameProgram)))(goja.FunctionCall{Arguments: []goja.Value{body}}))
	c.inFrame = func() { frame(goja.FunctionCall{}) }
	c.plainError, c.rangeError = r.vm.Get("Error"), r.vm.Get("RangeError")
	c.symbol = r.vm.Get("Symbol").ToObject(r.vm)
}

// A nativeFunction is what goja calls with no conversion of arguments.
type nativeFunction = func(goja.FunctionCall) goja.Value

// exported returns a function as Go's, which throws by panicking and runs no jobs.
func exported(fn goja.Value) nativeFunction { return fn.Export().(nativeFunction) }

// enter is the one way into JavaScript. Its errors are goja's own, or the cause of
// the runtime's end.
func (r *Runtime) enter(next call) (goja.Value, error) {
	if err := r.ended(); err != nil {
		return nil, err
	}
	r.scheduleJobs()
	c := &r.calls
	c.next = next
	err := r.guard(c.inFrame)
	value := c.value
	if err == nil || isInterrupt(err) && isInterrupt(c.err) { // the inner one has the script's stack
		err = c.err
	}
	c.value, c.err = nil, nil
	return value, r.afterCall(err)
}

// guard runs fn, which uses goja, and returns whatever it panics with. A panic of Go's,
// or a Goexit, ends the runtime, whose state cannot be trusted after that.
func (r *Runtime) guard(fn func()) (err error) {
	values, pinned := r.host.Snapshot(), r.host.Pin(true)
	r.calls.depth++
	returned := false
	defer func() {
		r.calls.depth--
		r.host.Pin(pinned)
		if value := recover(); value != nil {
			err = r.recovered(value)
		} else if !returned {
			r.end(&ExitError{Code: statusUncaught, Err: uv.ErrGoexit})
		}
		r.host.Restore(values)
	}()
	exception := r.vm.Try(fn)
	returned = true
	if exception != nil {
		return exception
	}
	return nil
}

func (r *Runtime) recovered(value any) error {
	if err, ok := value.(error); ok && (isOverflow(err) || isInterrupt(err)) {
		return err
	}
	failure := &uv.PanicError{Value: value, Stack: debug.Stack()}
	r.end(&ExitError{Code: statusUncaught, Err: failure})
	return failure
}

// afterCall finishes a runtime that has ended during an outermost call.
func (r *Runtime) afterCall(err error) error {
	if r.calls.depth > 0 {
		return err
	}
	if err != nil && isInterrupt(err) {
		r.vm.ClearInterrupt() // as goja would, in case it came from the host's own Interrupt
	}
	if cause := r.ended(); cause != nil {
		r.end(cause)
		r.finish()
	}
	return err
}

func isOverflow(err error) bool { return wraps[*goja.StackOverflowError](err) }

func isInterrupt(err error) bool { return wraps[*goja.InterruptedError](err) }

func wraps[T error](err error) bool {
	_, ok := unwrapTo[T](err)
	return ok
}

// unwrapTo is errors.As that stops at an exception, whose Unwrap would run JavaScript.
//
//nolint:errorlint // it does the unwrapping
func unwrapTo[T error](err error) (target T, ok bool) {
	for ; err != nil; err = errors.Unwrap(err) {
		target, ok = err.(T)
		if _, isException := err.(*goja.Exception); ok || isException {
			break
		}
	}
	return target, ok
}

// do is enter for Go code that throws by panicking.
func (r *Runtime) do(fn func()) error {
	_, err := r.enter(call{fn: func(goja.Value, ...goja.Value) (goja.Value, error) {
		fn()
		return nil, nil
	}})
	return err
}

// rethrow passes an error on to the script that called a native function.
func (r *Runtime) rethrow(err error) {
	if err == nil {
		return
	}
	r.unwindIfEnded()
	if isOverflow(err) || isInterrupt(err) {
		panic(err)
	}
	if exception, ok := unwrapTo[*goja.Exception](err); ok {
		panic(exception)
	}
	panic(r.errorValue(err))
}

// unwindIfEnded keeps a native function from working for a runtime that has ended.
func (r *Runtime) unwindIfEnded() {
	if cause := r.ended(); cause != nil {
		panic(unwinding{cause})
	}
}

// unwinding is an error that no script can catch, since it wraps goja's interrupt.
type unwinding struct{ cause error }

func (u unwinding) Error() string        { return u.cause.Error() }
func (u unwinding) Is(target error) bool { return errors.Is(u.cause, target) }
func (u unwinding) Unwrap() error        { return new(goja.InterruptedError) }

// rename names a native function, which goja would call by its name in Go.
func (r *Runtime) rename(fn *goja.Object, name string) {
	check(fn.DefineDataProperty("name", r.vm.ToValue(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

// function makes a native function.
func (r *Runtime) function(name string, length int, fn nativeFunction) *goja.Object {
	object := r.vm.ToValue(fn).(*goja.Object)
	r.rename(object, name)
	if length > 0 {
		check(object.DefineDataProperty("length", r.vm.ToValue(length), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	}
	return object
}

// check and must throw goja's own errors. They are for code that runs inside a call.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

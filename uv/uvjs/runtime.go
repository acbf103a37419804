package uvjs

import (
	"context"
	"errors"
	"fmt"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvjs/internal/portable"
)

// A Runtime is a goja runtime on a loop. It belongs to that loop: call its methods
// there, unless they say otherwise. An idle Runtime has no goroutine, and does not
// keep the loop alive.
type Runtime struct {
	vm     *goja.Runtime
	config config

	loop      *uv.Loop // nil while a runtime of package eventloop is between loops
	host      portable.Host
	neighbors *neighbors

	life       life
	calls      calls
	jobs       jobs
	rejections rejections
	timers     timers
	modules    modules
	process    process
	asyncStore uv.Local[goja.Value]
}

// neighbors counts the runtimes of one loop.
type neighbors struct{ count int }

// New makes a runtime on l. Call it on the loop. The runtime lasts until it is closed
// or stopped, its script exits or throws an error that nobody catches, or the loop ends.
func New(l *uv.Loop, opts ...Option) (*Runtime, error) {
	const op = "uvjs.New"
	if err := l.Check(op); err != nil {
		return nil, err
	}
	config, err := configure(opts)
	if err != nil {
		return nil, uverr.Refuse(op, err)
	}
	r := &Runtime{vm: goja.New(), config: config}
	r.vm.SetParserOptions(parser.WithDisableSourceMaps) // or a comment could make it read any file
	r.vm.SetPromiseRejectionTracker(r.trackRejection)
	r.vm.SetAsyncContextTracker((*jobTracker)(r))
	r.prepareCalls()
	r.prepareJobs()
	r.offerMoves()
	r.begin()
	r.attach(l)
	if err := r.Do(r.setUp); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Runtime) setUp(*goja.Runtime) error {
	r.limitRecursion()
	r.offerCaptureStackTrace()
	r.defineGlobals()
	for _, setUp := range r.config.setUps {
		if err := setUp(r); err != nil {
			return err
		}
	}
	return nil
}

// attach makes l the runtime's loop.
func (r *Runtime) attach(l *uv.Loop) {
	r.loop, r.host = l, portable.HostOf(l)
	r.neighbors = uv.Shared[neighbors](l)
	r.neighbors.count++
	if r.config.link != nil {
		r.visitLoop()
	} else {
		r.followLoop()
	}
	r.life.leaveLoop = append(r.life.leaveLoop, func() { r.neighbors.count-- })
}

// Run makes a loop with one runtime, calls main, and goes on until the script has
// nothing left to do. An error from main counts as one that the script did not catch.
// The result is what [Runtime.OnExit] would get, or else the error of [uv.Run].
func Run(main func(r *Runtime) error, opts ...Option) error {
	if main == nil {
		return uverr.Refuse("uvjs.Run", libuv.ErrNilCallback)
	}
	var result error
	err := uv.Run(func(l *uv.Loop) {
		r, err := New(l, opts...)
		if err != nil {
			l.Fail(err)
			return
		}
		r.OnExit(func(err error) {
			result = err
			l.Stop()
		})
		r.Report(main(r))
	})
	if err != nil && !errors.Is(result, err) {
		return err
	}
	return result
}

// Loop returns the loop that the runtime is on.
func (r *Runtime) Loop() *uv.Loop { return r.loop }

// VM returns the goja runtime, for use on the loop. Leave its trackers of rejections
// and of asynchronous context as they are. The package's guide says what follows a
// call that is made on it directly.
func (r *Runtime) VM() *goja.Runtime {
	if !r.loop.IsCurrent() || r.calls.depth > 0 {
		return r.vm
	}
	switch cause := r.ended(); {
	case cause != nil:
		r.vm.Interrupt(cause) // goja forgets an interrupt once it has reported it
	case r.jobs.direct && !r.keepsQueueMarked():
		r.scheduleJobs()
	default:
		r.expectDirectCall()
	}
	return r.vm
}

// Do calls fn, which may use the goja runtime freely. The ticks and promise jobs
// that it causes run at the loop's next checkpoint. An exception, whether fn returns
// it or panics with it, comes back as an [*Error]. If the runtime has ended, fn is
// not called, and the error says why.
//
// A task may call Do, but cannot await inside fn.
func (r *Runtime) Do(fn func(vm *goja.Runtime) error) error {
	const op = "uvjs.Runtime.Do"
	if fn == nil {
		return uverr.Refuse(op, libuv.ErrNilCallback)
	}
	_, err := r.evaluate(op, func() (goja.Value, error) { return nil, fn(r.vm) })
	return err
}

// RunString is [Runtime.RunScript] for a script with no name.
func (r *Runtime) RunString(source string) (goja.Value, error) { return r.RunScript("", source) }

// RunScript runs source in the global scope, as [Runtime.Do] would, and returns its
// last value. Stack traces call it name.
func (r *Runtime) RunScript(name, source string) (goja.Value, error) {
	return r.evaluate("uvjs.Runtime.RunScript", func() (goja.Value, error) { return r.vm.RunScript(name, source) })
}

// Call calls a JavaScript function, as [Runtime.Do] would. The arguments are
// converted by [goja.Runtime.ToValue].
func (r *Runtime) Call(fn goja.Value, args ...any) (goja.Value, error) {
	const op = "uvjs.Runtime.Call"
	return r.evaluate(op, func() (goja.Value, error) {
		call, ok := goja.AssertFunction(fn)
		if !ok {
			return nil, uverr.Refuse(op, fmt.Errorf("%v is not a function", fn))
		}
		return call(goja.Undefined(), r.values(args)...)
	})
}

// evaluate is the body of each public way into JavaScript.
func (r *Runtime) evaluate(op string, fn func() (goja.Value, error)) (goja.Value, error) {
	if err := r.check(op); err != nil {
		return nil, err
	}
	value, err := r.enter(call{fn: func(goja.Value, ...goja.Value) (goja.Value, error) { return fn() }})
	return value, r.explain(err)
}

func (r *Runtime) values(args []any) []goja.Value {
	values := make([]goja.Value, len(args))
	for i, arg := range args {
		values[i] = r.vm.ToValue(arg)
	}
	return values
}

// check is [uv.Loop.Check] that allows for a nil or zero Runtime.
func (r *Runtime) check(op string) error {
	if r == nil || r.loop == nil {
		return uverr.Refuse(op, uverr.ErrZeroValue)
	}
	return r.loop.Check(op)
}

func (r *Runtime) insistMade(op string) {
	if r == nil || r.vm == nil {
		panic(uverr.Refuse(op, uverr.ErrZeroValue))
	}
}

func (r *Runtime) own(op string) {
	if err := r.check(op); err != nil {
		panic(err)
	}
}

// Context returns a context that ends with the runtime, for the work that a module
// starts on a script's behalf. Any goroutine may call it.
func (r *Runtime) Context() context.Context { return r.life.ctx }

// OnExit adds a hook that runs once, when the runtime has ended. err is nil after
// [Runtime.Close] or an exit with status 0, which includes a loop that has run out of
// work. It is an [*ExitError] for any other status and for an uncaught error, and
// otherwise the cause that interrupted the script.
//
// If there is no hook, an uncaught error is printed to the script's standard error.
// On a runtime that has ended, fn is called at once.
func (r *Runtime) OnExit(fn func(err error)) (remove func()) {
	const op = "uvjs.Runtime.OnExit"
	r.own(op)
	remove = module.Listen(r.loop, op, &r.life.exited, fn)
	if r.life.finished {
		fn(r.result())
	}
	return remove
}

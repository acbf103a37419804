package eventloop

import (
	"errors"
	"fmt"
	"os"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/console"
	"github.com/dop251/goja_nodejs/require"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvjs"
	"github.com/go-libuv/libuv/uv/uvjs/internal/portable"
)

func (e *EventLoop) newRuntime(l *uv.Loop) error {
	r, err := uvjs.New(l, portable.Option[uvjs.Option](&e.link), uvjs.WithSetUp(e.setUp))
	if err != nil {
		return err
	}
	e.runtime = r
	r.OnExit(e.runtimeEnded)
	return nil
}

// runtimeEnded follows process.exit, or a panic in Go code that a script called.
func (e *EventLoop) runtimeEnded(err error) {
	e.mu.Lock()
	l := e.loop
	e.terminated = true
	e.mu.Unlock()
	e.clearTimers()
	e.runtime = nil
	if l == nil {
		return
	}
	if failure, ok := errors.AsType[*uv.PanicError](err); ok {
		l.Fail(failure)
	}
	l.Stop()
}

// If a native function is a promise's handler, goja runs later jobs inside the calls that
// it makes. A function of JavaScript around it prevents that.
var wrapMethods = goja.MustCompile("uvjs", `(() => {
	const wrap = (method) => function (...args) { return method.apply(this, args) };
	for (const name in console) if (typeof console[name] === 'function') console[name] = wrap(console[name]);
})()`, true)

func (e *EventLoop) setUp(r *uvjs.Runtime) error {
	vm := r.VM()
	builtin, _ := goja.AssertFunction(vm.Get("require"))
	modules := e.registry.Enable(vm)
	err := vm.Set("require", func(c goja.FunctionCall) goja.Value {
		exports, err := modules.Require(c.Argument(0).String())
		//nolint:errorlint // wrapped, they are from a require inside the module
		if err == require.InvalidModuleError || err == require.NoSuchBuiltInModuleError {
			exports, err = builtin(nil, c.Argument(0))
		}
		if err != nil {
			panic(throwable(vm, err))
		}
		return exports
	})
	if err != nil {
		return err
	}
	if !e.console {
		return vm.GlobalObject().Delete("console")
	}
	console.Enable(vm)
	_, err = vm.RunProgram(wrapMethods)
	return err
}

func throwable(vm *goja.Runtime, err error) any {
	if exception, ok := errors.AsType[*goja.Exception](err); ok {
		return exception
	}
	if isInterrupt(err) {
		return err
	}
	return vm.NewGoError(err)
}

func isInterrupt(err error) bool { return errors.As(err, new(*goja.InterruptedError)) }

func printUncaught(err error) {
	if !isInterrupt(err) { // the host knows of its own
		fmt.Fprintln(os.Stderr, "Uncaught", err)
	}
}

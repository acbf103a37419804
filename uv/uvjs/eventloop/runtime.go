package eventloop

import (
	"errors"
	"fmt"
	"os"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
	"github.com/dop251/goja_nodejs/console"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvjs"
	"github.com/go-libuv/libuv/uv/uvjs/internal/portable"
)

func (e *EventLoop) newRuntime(l *uv.Loop) error {
	r, err := uvjs.New(l, portable.Option[uvjs.Option](&e.link), uvjs.WithSetUp(e.setUp),
		uvjs.WithModule(e.fromRegistry("buffer"), e.fromRegistry("url")))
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
// it makes. A function of JavaScript around it prevents that. A console that is a value of
// Go refuses a configurable property, and so stays as it is.
var wrapMethods = goja.MustCompile("uvjs", `(() => {
	const wrap = (method) => function (...args) { return method.apply(this, args) };
	for (const name in console) {
		if (typeof console[name] === 'function') Reflect.defineProperty(console, name, { value: wrap(console[name]), configurable: true });
	}
})()`, true)

func (e *EventLoop) setUp(r *uvjs.Runtime) error {
	vm := r.VM()
	// Only inline source maps are followed, or a comment could make it read any file.
	vm.SetParserOptions(parser.WithSourceMapLoader(func(string) ([]byte, error) { return nil, errors.ErrUnsupported }))
	builtin, _ := goja.AssertFunction(vm.Get("require"))
	e.modules = e.registry.Enable(vm)
	if err := e.setUpConsole(vm); err != nil {
		return err
	}
	return vm.Set("require", func(c goja.FunctionCall) goja.Value { return e.require(vm, builtin, c.Argument(0).String()) })
}

func (e *EventLoop) setUpConsole(vm *goja.Runtime) error {
	if !e.console {
		return vm.GlobalObject().Delete("console")
	}
	console.Enable(vm)
	_, err := vm.RunProgram(wrapMethods)
	return err
}

func isInterrupt(err error) bool { return errors.As(err, new(*goja.InterruptedError)) }

func printUncaught(err error) {
	if !isInterrupt(err) { // the host knows of its own
		fmt.Fprintln(os.Stderr, "Uncaught", err)
	}
}

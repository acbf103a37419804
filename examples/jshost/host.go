package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/buffer"
	"github.com/dop251/goja_nodejs/console"
	"github.com/dop251/goja_nodejs/require"

	"github.com/go-libuv/libuv/uv"
)

// A host joins one JavaScript runtime to one loop. The loop decides all of the
// order: the host has no queue of its own.
type host struct {
	loop *uv.Loop
	vm   *goja.Runtime

	runJobs    uv.Resolver[struct{}]
	rejections map[*goja.Promise]*uv.Promise[struct{}]
}

// run runs a script until nothing keeps its loop alive, or it throws.
func run(script string, stdout, stderr io.Writer) error {
	path, err := filepath.Abs(script)
	if err == nil {
		_, err = os.Stat(path) // require would not say why
	}
	if err != nil {
		return err
	}
	return uv.Run(func(l *uv.Loop) {
		h := &host{loop: l, vm: goja.New(), rejections: map[*goja.Promise]*uv.Promise[struct{}]{}}
		h.vm.SetFieldNameMapper(goja.UncapFieldNameMapper())
		h.vm.SetMaxCallStackSize(10_000)
		h.vm.SetPromiseRejectionTracker(h.trackRejection)

		registry := require.NewRegistry()
		registry.RegisterNativeModule(console.ModuleName, console.RequireWithPrinter(console.StdPrinter{
			StdoutPrint: func(line string) { fmt.Fprintln(stdout, line) },
			StderrPrint: func(line string) { fmt.Fprintln(stderr, line) },
		}))
		h.addFS(registry)
		modules := registry.Enable(h.vm)
		console.Enable(h.vm)
		buffer.Enable(h.vm)
		h.addScheduling()

		uv.Async(l, h.holdJobs)
		h.enter(func() error {
			_, err := modules.Require(path)
			return err
		})
	})
}

// holdJobs makes goja's promise jobs wait for the loop's microtasks.
//
// goja runs them as soon as its outermost call returns, which would put them before
// the ticks. So this task stays suspended inside a call, and every callback is an
// inner one. When the task is resumed, as a microtask, that call returns.
func (h *host) holdJobs(t *uv.Task) (struct{}, error) {
	outermost := h.function(must(h.vm.RunString(`(wait) => { wait() }`)))
	wait := h.vm.ToValue(func() {
		var resumed *uv.Promise[struct{}]
		resumed, h.runJobs = uv.WithResolvers[struct{}](h.loop)
		must(resumed.Await(t))
	})
	for {
		if _, err := outermost(nil, wait); err != nil {
			return struct{}{}, err
		}
	}
}

// enter is the one way from the loop into JavaScript. An exception becomes a panic,
// which is the loop's throw.
func (h *host) enter(javaScript func() error) {
	h.runJobs.Resolve(struct{}{})
	check(javaScript())
}

// callback returns a loop's callback that calls a JavaScript function.
func (h *host) callback(fn goja.Value, args ...goja.Value) func() {
	call := h.function(fn)
	args = append([]goja.Value(nil), args...) // goja lends them from its stack
	return func() {
		h.enter(func() error {
			_, err := call(goja.Undefined(), args...)
			return err
		})
	}
}

func (h *host) function(value goja.Value) goja.Callable {
	call, ok := goja.AssertFunction(value)
	if !ok {
		panic(h.vm.NewTypeError("the callback must be a function"))
	}
	return call
}

// trackRejection gives each rejection without a handler a twin on the loop, which
// ends with it unless a handler comes before the checkpoint is over.
func (h *host) trackRejection(p *goja.Promise, operation goja.PromiseRejectionOperation) {
	if operation == goja.PromiseRejectionReject {
		h.rejections[p] = uv.Rejected[struct{}](h.loop, fmt.Errorf("%v", p.Result()))
		return
	}
	h.rejections[p].Catch(func(error) (struct{}, error) { return struct{}{}, nil })
	delete(h.rejections, p)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

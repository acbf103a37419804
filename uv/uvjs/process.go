package uvjs

import (
	"io"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/buffer"
)

// process is the Go side of lib/process.js. Until a script has used that module it
// can have no listeners, so most events need not load it.
type process struct {
	object *goja.Object
	hooks  *goja.Object
	// exiting says that the loop is ending, and has no further checkpoint to make up for a
	// skipped one.
	exiting bool
}

func (r *Runtime) processBinding() map[string]any {
	return map[string]any{
		"argv":     r.vm.NewArray(anys(r.config.args)...),
		"environ":  r.vm.NewArray(anys(r.config.env)...),
		"nextTick": r.function("nextTick", 1, r.nextTick),
		"connect":  func(object, hooks *goja.Object) { r.process.object, r.process.hooks = object, hooks },
		"end": func(status int) {
			r.end(&ExitError{Code: status})
			r.scheduleJobs() // which finishes the runtime, if the host has called goja directly
			r.unwindIfEnded()
		},
	}
}

func (r *Runtime) outputBinding() map[string]any {
	// As in Node, a script is not told that its output has gone nowhere.
	writerTo := func(w io.Writer) nativeFunction {
		return func(c goja.FunctionCall) goja.Value {
			r.unwindIfEnded()
			_, _ = w.Write(buffer.DecodeBytes(r.vm, c.Argument(0), c.Argument(1)))
			return nil
		}
	}
	return map[string]any{"stdout": writerTo(r.config.stdout), "stderr": writerTo(r.config.stderr)}
}

func anys(texts []string) []any {
	values := make([]any, len(texts))
	for i, text := range texts {
		values[i] = text
	}
	return values
}

// callHook calls one of the functions that lib/process.js has for Go, and may throw.
func (r *Runtime) callHook(name string, args ...any) goja.Value {
	r.builtin("process")
	return r.callMethod(r.process.hooks, name, args...)
}

func (r *Runtime) warn(name, message string) {
	r.rethrow(r.do(func() { r.callHook("warn", message, name) }))
}

func (r *Runtime) emitBeforeExit() {
	r.scheduleJobs() // in case a direct call has queued one unseen
	if r.process.object != nil {
		r.emitOnLoop(func() { r.callHook("beforeExit") })
	}
}

// exitWithLoop is the script's normal end, on a loop that has run out of work.
func (r *Runtime) exitWithLoop(error) {
	r.process.exiting = true
	if err := r.emitExit(goja.Undefined()); err != nil {
		r.uncaught(err, fromException)
		r.exit()
		return
	}
	r.exitAfterCheckpoint()
}

// exitAfterCheckpoint lets the promise jobs of the listeners run, and be reported.
func (r *Runtime) exitAfterCheckpoint() {
	r.afterMicrotasks(func() {
		if r.rejections.scheduled || r.jobs.scheduled {
			r.exitAfterCheckpoint()
		} else {
			r.exit()
		}
	})
}

func (r *Runtime) exit() { r.endOnLoop(&ExitError{Code: r.exitCode(0)}) }

// emitExit emits 'exit', if that has not happened, with status unless it is undefined.
func (r *Runtime) emitExit(status goja.Value) error {
	if r.process.object == nil {
		return nil
	}
	return r.do(func() { r.callHook("exit", status) })
}

// exitCode returns process.exitCode, or otherwise if that is not set.
func (r *Runtime) exitCode(otherwise int) int {
	code := otherwise
	if r.process.object != nil {
		_ = r.do(func() { code = int(r.callHook("exitCode", otherwise).ToInteger()) }) // it fails only after the end
	}
	return code
}

package uvjs

import (
	"github.com/dop251/goja"

	"github.com/go-libuv/libuv/uv"
)

// callback makes a call that is the whole of one of the loop's callbacks.
func (r *Runtime) callback(c call) {
	if _, err := r.enter(c); err != nil {
		r.throw(err)
	}
}

func (r *Runtime) callAndReport(c call) {
	if _, err := r.enter(c); err != nil {
		r.uncaught(err, fromException)
	}
}

// The origins that Node gives to listeners of 'uncaughtException'.
const (
	fromException = "uncaughtException"
	fromRejection = "unhandledRejection"
)

// throw is Report for a callback of the loop. If the script survives, Node skips the
// checkpoint that was due, and so does the loop after a panic. But that would upset
// the order of any other runtime.
func (r *Runtime) throw(err error) {
	if r.neighbors.count == 1 && !r.process.exiting && r.survivesThrow() {
		panic(&thrownOnLoop{r, err, r.host.Snapshot()})
	}
	r.uncaught(err, fromException)
}

// thrownOnLoop is the panic that the loop hands back.
type thrownOnLoop struct {
	r      *Runtime
	err    error
	values uv.Snapshot
}

func (t *thrownOnLoop) DeliverToGuest() { t.values.Run(func() { t.r.uncaught(t.err, fromException) }) }

// Report treats err as an exception that the script did not catch: the listeners of
// process's 'uncaughtException' get it, and if there are none the runtime ends with it.
// It is for the error of a call that has no caller to return it to, as when a module
// calls a script's callback. It does nothing if err is nil or the runtime has ended.
func (r *Runtime) Report(err error) {
	r.own("uvjs.Runtime.Report")
	if err != nil {
		r.uncaught(err, fromException)
	}
}

// Node's exit statuses.
const (
	statusUncaught      = 1
	statusHandlerFailed = 7
)

func (r *Runtime) uncaught(err error, origin string) {
	if r.ended() != nil {
		return
	}
	handled := false
	if r.process.object != nil && !isInterrupt(err) {
		failure := r.do(func() { handled = r.callHook("uncaught", r.errorValue(err), origin).ToBoolean() })
		if failure != nil {
			r.fail(statusHandlerFailed, r.explain(failure))
			return
		}
	}
	if handled {
		if r.loop != nil {
			r.loop.SetImmediate(func() {}) // as in Node, the loop turns at least once more
		}
		return
	}
	err = r.explain(err)
	if link := r.config.link; link != nil {
		link.Uncaught(err)
		return
	}
	r.exitWithError(err)
}

// exitWithError emits 'exit', whose listeners may change the status, and ends the runtime.
func (r *Runtime) exitWithError(err error) {
	_ = r.emitExit(r.vm.ToValue(statusUncaught)) // as in Node, the first error is the one to report
	r.fail(r.exitCode(statusUncaught), err)
}

// fail ends the runtime with an error of the script's.
func (r *Runtime) fail(status int, err error) { r.endOnLoop(&ExitError{Code: status, Err: err}) }

func (r *Runtime) survivesThrow() (survives bool) {
	if r.process.object != nil {
		_ = r.do(func() { survives = r.callHook("survivesThrow").ToBoolean() }) // an error counts as no
	}
	return survives
}

// thrown returns the exception that throwing value makes.
func (r *Runtime) thrown(value goja.Value) error { return r.vm.Try(func() { panic(value) }) }

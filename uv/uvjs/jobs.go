package uvjs

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/uv"
)

// jobs joins the script's ticks and promise jobs to the loop's checkpoint. Each tick
// has its own place in the loop's queue. Goja keeps the promise jobs, and runs them
// all in one microtask.
type jobs struct {
	// These are made once, to spare each use a closure.
	runAll, runNextTick, leaveGoja func()

	scheduled bool // runAll is in the loop's queue, or running
	running   bool // in runAll
	inHandler bool
	outside   uv.Snapshot // the values to go back to after a handler

	ticks      queue.Queue[tick]
	ticksFirst bool // some of the ticks belong before the jobs that goja has
	ticksAhead int  // how many have run before their place in the loop's queue

	marked bool // goja's queue has a job that does nothing: see markQueue
	direct bool // the host may call goja directly

	// Goja has no call that queues a job, but a handler of a settled promise is just that.
	settled  *goja.Object
	nothing  goja.Value
	queueJob goja.Callable
}

type tick struct {
	call
	values uv.Snapshot
}

func (r *Runtime) prepareJobs() {
	j := &r.jobs
	j.runAll, j.runNextTick = r.runJobs, r.runNextTick
	j.nothing = r.vm.ToValue(func(goja.FunctionCall) goja.Value {
		j.marked = false
		return nil
	})
	callNothing, _ := goja.AssertFunction(j.nothing)
	j.leaveGoja = func() { must(callNothing(nil)) }

	promise, resolve, _ := r.vm.NewPromise()
	check(resolve(nil))
	j.settled = r.vm.ToValue(promise).(*goja.Object)
	define(j.settled, "then", j.settled.Get("then")) // its own, whatever a script does to Promise
	define(j.settled, "constructor", goja.Undefined())
}

func (r *Runtime) scheduleJobs() {
	if j := &r.jobs; !j.scheduled && r.loop != nil {
		j.scheduled = true
		r.loop.QueueMicrotask(j.runAll)
	}
}

// runJobs makes an outermost call that does nothing, after which goja runs its jobs.
func (r *Runtime) runJobs() {
	if r.ended() != nil {
		r.finish()
		return
	}
	j := &r.jobs
	j.running, j.ticksFirst = true, false
	err := r.guard(j.leaveGoja)
	j.running = false
	j.inHandler, j.marked = false, false // an interrupt may have left these set
	if err == nil && r.keepsQueueMarked() {
		r.markQueue() // while this still counts as scheduled, or the mark would schedule it again
	}
	j.scheduled = false
	if err != nil {
		r.jobsLost(err)
	}
	_ = r.afterCall(nil)
}

// jobsLost follows an error that a script cannot catch, such as endless recursion.
// Goja has dropped the other jobs, so the script could not go on as it was written.
func (r *Runtime) jobsLost(err error) {
	if r.config.link != nil {
		r.uncaught(err, fromException)
	} else {
		r.exitWithError(r.explain(err))
	}
}

func (r *Runtime) nextTick(c goja.FunctionCall) goja.Value {
	r.unwindIfEnded()
	fn, j := r.callbackOf(c), &r.jobs
	if r.loop != nil {
		r.loop.NextTick(j.runNextTick)
	}
	j.ticks.Push(tick{call{fn: fn, args: argumentsFrom(c, 1)}, r.host.Snapshot()})
	j.ticksFirst = j.ticksFirst || !r.inJob()
	return nil
}

func (r *Runtime) runNextTick() {
	switch j := &r.jobs; {
	case j.ticksAhead > 0:
		j.ticksAhead--
	case j.ticks.Len() > 0: // unless the runtime has ended
		r.callback(j.ticks.Pop().call)
	}
}

// jobTracker is the Runtime as a [goja.AsyncContextTracker]. It gives a promise's
// handler the value that each [uv.Local] had when the handler was added.
type jobTracker Runtime

func (t *jobTracker) Grab() any {
	if t.calls.depth == 0 {
		(*Runtime)(t).expectDirectCall()
	}
	return t.host.Snapshot()
}

func (t *jobTracker) Resumed(values any) {
	r, j := (*Runtime)(t), &t.jobs
	r.unwindIfEnded() // goja looks for an interrupt only in JavaScript, and a handler may be native
	j.outside = r.host.Snapshot()
	if !j.running && r.keepsQueueMarked() {
		r.scheduleJobs() // to mark the queue again
	}
	if j.ticksFirst {
		r.runTicksAhead()
	}
	j.inHandler = true
	r.host.Restore(values.(uv.Snapshot))
}

func (t *jobTracker) Exited() {
	t.jobs.inHandler = false
	t.host.Restore(t.jobs.outside)
}

var queueJobProgram = goja.MustCompile(frameFile,
	`(settled, report) => (fn) => { settled.then(() => { try { fn() } catch (error) { report(error) } }) }`, true)

func (r *Runtime) queueMicrotask(c goja.FunctionCall) goja.Value {
	r.callbackOf(c)
	if r.jobs.queueJob == nil {
		r.rethrow(r.do(r.prepareQueueJob))
	}
	_, err := r.enter(call{fn: r.jobs.queueJob, args: c.Arguments[:1]})
	r.rethrow(err)
	return nil
}

func (r *Runtime) prepareQueueJob() {
	report := r.function("", 1, func(c goja.FunctionCall) goja.Value {
		r.uncaught(r.thrown(c.Argument(0)), fromException)
		return nil
	})
	build := exported(must(r.vm.RunProgram(queueJobProgram)))
	r.jobs.queueJob, _ = goja.AssertFunction(build(goja.FunctionCall{Arguments: []goja.Value{r.jobs.settled, report}}))
}

// callbackOf returns a call's first argument, and throws unless it is a function.
func (r *Runtime) callbackOf(c goja.FunctionCall) goja.Callable {
	fn, ok := goja.AssertFunction(c.Argument(0))
	if !ok {
		r.rethrow(r.do(func() { r.callExport("internal/errors", "checkFunction", c.Argument(0), "callback") }))
	}
	return fn
}

// argumentsFrom returns a copy, as goja lends the arguments from its stack.
func argumentsFrom(c goja.FunctionCall, first int) []goja.Value {
	if len(c.Arguments) <= first {
		return nil
	}
	return slices.Clone(c.Arguments[first:])
}

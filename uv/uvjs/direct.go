package uvjs

import "github.com/dop251/goja"

// When the host calls goja directly, goja runs the promise jobs before that call
// returns, and offers no way to put them off. So such a call is treated as Node treats
// one from C++: as a callback of its own, which the script's ticks follow before any job.
// Goja tells us when a handler is about to run, and that is the moment for the ticks.

// runTicksAhead runs the script's ticks before their places in the loop's queue.
func (r *Runtime) runTicksAhead() {
	j := &r.jobs
	for j.ticks.Len() > 0 {
		next := j.ticks.Pop()
		j.ticksAhead++
		r.host.Restore(next.values)
		r.callAndReport(next.call)
	}
	j.ticksFirst = false
}

// inJob reports whether a promise job is running. After a direct call, goja does not
// announce the one that calls a thenable, and only the stack shows it.
func (r *Runtime) inJob() bool {
	if r.jobs.running || r.jobs.inHandler {
		return true
	}
	if r.calls.depth > 0 {
		return false
	}
	stack := r.vm.CaptureCallStack(0, nil)
	return len(stack) > 0 && stack[len(stack)-1].FuncName() == "then"
}

// expectDirectCall follows a sign that the host calls goja directly. It asks for the jobs
// to be run at the checkpoint, since goja runs none after some of its calls, such as New.
func (r *Runtime) expectDirectCall() {
	j := &r.jobs
	if r.calls.depth > 0 || r.ended() != nil {
		return
	}
	r.scheduleJobs()
	if !j.marked && !j.inHandler {
		j.direct = true
		r.markQueue()
	}
}

// markQueue queues a job that has a handler. Some jobs have none, and goja would run those
// unannounced if they came first.
func (r *Runtime) markQueue() {
	j := &r.jobs
	j.marked = true
	exported(j.settled.Get("then"))(goja.FunctionCall{This: j.settled, Arguments: []goja.Value{j.nothing}})
}

// keepsQueueMarked reports whether the mark is worth its cost after every callback.
func (r *Runtime) keepsQueueMarked() bool { return r.jobs.direct && r.process.object != nil }

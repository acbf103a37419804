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

// expectDirectCall queues a job that has a handler, ahead of any that have none and so
// would run unannounced. It also asks for the jobs to be run at the checkpoint, since
// goja runs none after some of its calls, such as New and Set.
func (r *Runtime) expectDirectCall() {
	j := &r.jobs
	if r.calls.depth > 0 || j.marked || j.inHandler || r.ended() != nil {
		return
	}
	j.marked = true
	r.scheduleJobs()
	exported(j.settled.Get("then"))(goja.FunctionCall{This: j.settled, Arguments: []goja.Value{j.nothing}})
}

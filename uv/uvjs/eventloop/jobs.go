package eventloop

import "github.com/dop251/goja"

// RunOnLoop has fn called on the loop, after the functions that it took earlier. If the
// loop is not running, that is after its next start. It returns false, and drops fn, if
// the loop is terminated.
func (e *EventLoop) RunOnLoop(fn func(*goja.Runtime)) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.terminated {
		return false
	}
	e.jobs.Push(fn)
	if e.loop != nil && !e.stopping {
		_ = e.loop.Post(e.runNext) // as in moveTo
	}
	return true
}

func (e *EventLoop) runNextJob() {
	if job := e.takeJob(); job != nil {
		job(e.runtime.VM())
	}
}

// takeJob returns nil if the loop is ending, as no checkpoint would follow the job.
func (e *EventLoop) takeJob() func(*goja.Runtime) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.loop.Stopped() {
		return nil
	}
	return e.jobs.Pop()
}

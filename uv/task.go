package uv

import (
	"runtime"

	"github.com/petermattis/goid"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/coro"
)

// A Task is one call of an async function: the right to await. It is valid only
// in that function and in what it calls.
type Task struct {
	loop      *Loop
	goroutine int64
	worker    *worker // nil once it has ended
	resumed   bool    // it is running as a microtask, having awaited
}

// Loop returns the loop that the task runs on.
func (t *Task) Loop() *Loop { return t.loop }

// taskBody is what a task does, and where its outcome goes.
type taskBody interface {
	call(t *Task)
	// fail takes the place of call's return.
	fail(err error)
}

// A worker is a coroutine that runs one task after another.
type worker struct {
	coro.Coroutine
	goroutine  int64
	task       *Task // nil between tasks
	body       taskBody
	failure    *PanicError
	prev, next *worker
}

// Making a coroutine and growing its stack costs several switches, so some are
// kept for the next tasks.
const maxIdleWorkers = 256

type tasks struct {
	running *Task
	newest  *worker // the head of the list of those with a task
	idle    []*worker
}

// spawn runs body until it first suspends.
func (l *Loop) spawn(t *Task, body taskBody) {
	if l.life.stage == closing {
		// Or a deferred call that restarts its task would never let the loop end.
		body.fail(ErrStopped)
		return
	}
	w := l.tasks.hire()
	w.task, w.body = t, body
	*t = Task{loop: l, goroutine: w.goroutine, worker: w}
	t.enter()
}

func (s *tasks) hire() (w *worker) {
	if last := len(s.idle) - 1; last >= 0 {
		w, s.idle[last], s.idle = s.idle[last], nil, s.idle[:last]
	} else {
		w = new(worker)
		w.Init(w.work)
	}
	if w.next = s.newest; w.next != nil {
		w.next.prev = w
	}
	s.newest = w
	return w
}

func (w *worker) work() {
	w.goroutine = goid.Get()
	w.task.goroutine = w.goroutine
	w.task.loop.core.SwitchTo(w.goroutine)
	for w.task != nil {
		core.TryInto(&w.failure, func() { w.body.call(w.task) })
		w.task = nil
		w.Suspend()
	}
}

// run resumes the task as a microtask.
func (t *Task) run() {
	t.resumed = true
	t.enter()
}

// enter switches to the task, and returns when it suspends or ends.
func (t *Task) enter() {
	l, w := t.loop, t.worker
	outer := l.tasks.running
	l.tasks.running = t
	l.core.SwitchTo(t.goroutine)
	exited := w.Resume()
	if l.tasks.running = outer; outer != nil {
		l.core.SwitchTo(outer.goroutine)
	}
	if exited || w.task == nil {
		t.end(exited)
	}
}

func (t *Task) end(exited bool) {
	l, w := t.loop, t.worker
	body, failure := w.body, w.failure
	t.worker, t.resumed = nil, false
	l.tasks.dismiss(w, exited)
	unwound := l.life.stage == closing
	switch {
	case failure != nil:
		body.fail(failure)
		if unwound {
			l.uncaught(failure) // nobody is left to see the rejection
		}
	case unwound && exited:
		body.fail(ErrStopped)
	case exited:
		body.fail(ErrGoexit)
	}
}

func (s *tasks) dismiss(w *worker, exited bool) {
	if w.prev != nil {
		w.prev.next = w.next
	} else {
		s.newest = w.next
	}
	if w.next != nil {
		w.next.prev = w.prev
	}
	w.task, w.body, w.failure, w.prev, w.next = nil, nil, nil, nil, nil
	switch {
	case exited:
	case len(s.idle) < maxIdleWorkers:
		s.idle = append(s.idle, w)
	default:
		w.Resume() // with no task, it returns
	}
}

// suspend waits for the task to be resumed. If that is only to unwind it, it
// uses Goexit, which unlike a panic no retry loop can recover from.
func (t *Task) suspend() {
	t.worker.Suspend()
	if t.loop.life.stage == closing {
		runtime.Goexit()
	}
}

// unwindTasks ends every coroutine, newest task first.
func (l *Loop) unwindTasks() {
	s := &l.tasks
	for s.newest != nil {
		s.newest.task.enter()
	}
	for _, w := range s.idle {
		w.Resume()
	}
	s.idle = nil
}

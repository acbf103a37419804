package uv

import (
	"runtime"

	"github.com/go-libuv/libuv/internal/coro"
	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/queue"
)

// A Task is one call of an async function: the right to await. It is valid only
// in that function and in what it calls.
type Task struct {
	loop      *Loop
	goroutine int64
	coroutine *coroutine // nil once it has ended
	resumed   bool       // it is running as a microtask, having awaited
	pinned    bool       // it is inside a script, and must not suspend
}

// Loop returns the loop that the task runs on.
func (t *Task) Loop() *Loop { return t.loop }

// A Lineage names a task together with the tasks that it starts, and those that
// they start. The zero Lineage is that of every task that has no other.
type Lineage uint64

// BeginLineage gives t a new lineage, which the tasks that it starts from now on
// inherit. A module can then tell the tasks that work for one request from others.
// It panics unless t is the running task.
func (t *Task) BeginLineage() Lineage {
	insist(t != nil && t.loop.IsCurrent() && t.loop.tasks.running == t, "uv.BeginLineage", ErrWrongTask)
	t.loop.tasks.lineages++
	t.coroutine.lineage = t.loop.tasks.lineages
	return t.coroutine.lineage
}

// Lineage returns t's lineage. It is zero if t is nil or has ended.
func (t *Task) Lineage() Lineage {
	if t == nil || t.coroutine == nil {
		return 0
	}
	return t.coroutine.lineage
}

// taskBody is what a task does, and where its outcome goes.
type taskBody interface {
	call(t *Task)
	// fail takes the place of call's return.
	fail(err error, body probe.Code)
}

type tasks struct {
	group   coro.Group
	driver  coro.Coroutine // the goroutine that runs the loop
	running *Task
	ended   *coroutine             // whose task has just ended
	busy    queue.List[*coroutine] // those with a task
	idle    idleCoroutines

	lineages Lineage // the last one begun
}

// spawn runs body until it first suspends.
func (l *Loop) spawn(t *Task, body taskBody, code probe.Code) {
	if l.life.stage == closing {
		// Or a deferred call that restarts its task would never let the loop end.
		body.fail(ErrStopped, code)
		return
	}
	l.created(probe.Key(t))
	c := l.tasks.takeCoroutine()
	c.task, c.body, c.code = t, body, code
	c.scope, c.labels, c.lineage = l.scope, coro.CurrentLabels(), l.tasks.running.Lineage()
	*t = Task{loop: l, goroutine: c.goroutine, coroutine: c}
	t.enter()
}

// current returns the coroutine that is running.
func (s *tasks) current() *coro.Coroutine {
	if s.running == nil {
		return &s.driver
	}
	return &s.running.coroutine.Coroutine
}

// run resumes the task as a microtask.
func (t *Task) run() {
	t.resumed = true
	t.enter()
}

// enter switches to the task, and returns when no task has more to do at once.
func (t *Task) enter() {
	l := t.loop
	s := &l.tasks
	outer, outerScope, caller := s.running, l.scope, s.current()
	s.group.Switch(caller, t.makeRunning(caller))
	s.running, l.scope = outer, outerScope
	if outer != nil {
		l.core.SwitchTo(outer.goroutine)
	}
	if c := s.ended; c != nil {
		s.ended = nil
		c.task.end()
	}
}

// makeRunning makes t the running task, and returns the coroutine to switch to.
func (t *Task) makeRunning(caller *coro.Coroutine) *coro.Coroutine {
	l := t.loop
	l.tasks.running, l.scope, t.coroutine.caller = t, t.coroutine.scope, caller
	l.core.SwitchTo(t.goroutine)
	return &t.coroutine.Coroutine
}

// switchAway returns the switch that suspends t. Its caller makes that switch,
// which is cheaper from there, and then calls unwindIfClosing.
func (t *Task) switchAway() (from, to *coro.Coroutine) {
	c := t.coroutine
	if next := t.takeNextTask(); next != nil {
		next.resumed = true
		return &c.Coroutine, next.makeRunning(c.caller)
	}
	return &c.Coroutine, c.caller
}

// suspend waits for something to resume t.
func (t *Task) suspend() { t.loop.tasks.group.Switch(t.switchAway()) }

// setHolding says whether t keeps the loop alive, for a post that may wake it.
func (t *Task) setHolding(holding bool) {
	t.loop.inbox.holds += count(holding) - count(t.coroutine.holding)
	t.coroutine.holding = holding
}

// unwindIfClosing uses Goexit, which unlike a panic no retry loop can recover
// from.
func (t *Task) unwindIfClosing() {
	if t.loop.life.stage == closing {
		runtime.Goexit()
	}
}

// takeNextTask takes the next microtask if all it does is resume a task, and the
// loop would run it as soon as t suspends. Going there directly saves a switch.
func (t *Task) takeNextTask() *Task {
	l := t.loop
	if !t.resumed || l.microtasks.Len() == 0 || l.careful.Load() {
		return nil
	}
	next, ok := l.microtasks.Peek().(*Task)
	if ok {
		l.microtasks.Pop()
	}
	return next
}

func (t *Task) end() {
	l, c := t.loop, t.coroutine
	if c.failure != nil || c.exited {
		defer l.setScope(l.scope)
		l.setScope(c.scope) // for the report, if nobody handles the rejection
	}
	body, code, failure, exited := c.body, c.code, c.failure, c.exited
	t.coroutine, t.resumed = nil, false
	l.releaseCoroutine(c)
	unwound := l.life.stage == closing
	switch {
	case failure != nil:
		body.fail(failure, code)
		if unwound {
			l.uncaught(failure) // nobody is left to see the rejection
		}
	case unwound && exited:
		body.fail(ErrStopped, code)
	case exited:
		body.fail(ErrGoexit, code)
		l.goexited()
	}
}

// unwindTasks ends every coroutine, newest task first.
func (l *Loop) unwindTasks() {
	s := &l.tasks
	for s.busy.Last() != nil {
		s.busy.Last().Value.task.enter()
	}
	s.endIdleCoroutines()
}

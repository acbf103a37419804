package uv

import (
	"context"
	"runtime"

	"github.com/petermattis/goid"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Await suspends t until p is settled, and returns its value or its error. As in
// JavaScript, microtasks that are already queued run first even if p is settled.
// t must be the running task: otherwise the error is [ErrWrongTask].
func (p *Promise[T]) Await(t *Task) (T, error) {
	// With nothing else queued, this task would be the very next to run.
	if t != nil && t.goroutine == goid.Get() && p != nil && p.record != nil && p.loop() == t.loop &&
		p.state() == fulfilled && t.isNext() {
		return p.value, nil
	}
	if err := p.checkAwait("uv.Await", t); err != nil {
		var none T
		return none, err
	}
	if p.settled() && t.isNext() {
		p.markHandled()
	} else {
		p.subscribe(t)
		t.loop.tasks.group.Switch(t.switchAway())
		t.unwindIfClosing()
	}
	return p.outcome()
}

func (t *Task) isNext() bool {
	return t.resumed && t.loop.microtasks.Len() == 0 && !t.loop.stopped.Load()
}

// AwaitContext is [Promise.Await] that returns ctx's cause if ctx ends before p is
// settled, or has ended already. The work behind p goes on, and its rejection counts
// as handled. The loop stays alive while ctx could still wake the task.
//
// The tasks that one cancel wakes go on in the order that they began to wait.
func (p *Promise[T]) AwaitContext(ctx context.Context, t *Task) (T, error) {
	const op = "uv.AwaitContext"
	var none T
	if err := p.checkAwait(op, t); err != nil {
		return none, err
	}
	switch {
	case ctx == nil:
		return none, uverr.Refuse(op, uverr.ErrNilContext)
	case t.loop.outlasts(ctx):
		return p.Await(t)
	case ctx.Err() != nil:
		p.markHandled()
		return none, context.Cause(ctx)
	case p.settled():
		return p.Await(t)
	}
	a := new(contextAwait)
	a.begin(ctx, t)
	p.subscribe(a)
	if err := a.wait(); err != nil {
		p.dropExpired()
		return none, err
	}
	return p.outcome()
}

// A contextAwait is the reaction that wakes a task in AwaitContext.
type contextAwait struct{ waiter }

func (a *contextAwait) run()          { a.wake() }
func (a *contextAwait) expired() bool { return a.task == nil }

// AwaitCall is await body(): it gives the outcome and the order of [Async] followed at
// once by [Promise.Await]. But body runs as part of t, which spares a promise and two
// switches of coroutine; so a [runtime.Goexit] in it ends t.
func AwaitCall[T any](t *Task, body func(t *Task) (T, error)) (v T, err error) {
	const op = "uv.AwaitCall"
	var none T
	if err := t.checkRunning(op); err != nil {
		return none, err
	}
	if body == nil {
		return none, uverr.Refuse(op, libuv.ErrNilCallback)
	}
	// A panic is left with the coroutine if t is being unwound, and this never returns.
	c, earlier := t.coroutine, t.coroutine.failure
	core.TryInto(&c.failure, func() { v, err = body(t) })
	if c.failure != earlier {
		err, c.failure = c.failure, earlier
	}
	if !t.isNext() {
		t.loop.microtasks.Push(t)
		t.loop.tasks.group.Switch(t.switchAway())
		t.unwindIfClosing()
	}
	if err != nil {
		return none, err
	}
	return v, nil
}

func (p *Promise[T]) checkAwait(op string, t *Task) error {
	if err := t.checkRunning(op); err != nil {
		return err
	}
	if err := p.usableOn(t.loop); err != nil {
		return uverr.Refuse(op, err)
	}
	return nil
}

// checkRunning says why t cannot suspend now, if it cannot.
func (t *Task) checkRunning(op string) error {
	if t == nil || t.loop == nil {
		return uverr.Refuse(op, ErrWrongTask)
	}
	l := t.loop
	if t.goroutine != goid.Get() {
		if err := l.Check(op); err != nil {
			return err
		}
	}
	switch {
	case l.tasks.running != t:
		return uverr.Refuse(op, ErrWrongTask)
	case t.pinned:
		return uverr.Refuse(op, errPinned)
	case l.life.stage == closing && t.coroutine.overdue:
		t.coroutine.overdue = false
		runtime.Goexit()
	case l.life.stage == closing:
		return uverr.Refuse(op, ErrStopped)
	}
	return nil
}

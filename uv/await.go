package uv

import (
	"context"

	"github.com/petermattis/goid"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
)

// Await suspends t until p is settled, and returns its value or its error. As in
// JavaScript, microtasks that are already queued run first even if p is settled.
// t must be the running task: otherwise the error is [ErrWrongTask].
func (p *Promise[T]) Await(t *Task) (T, error) {
	// With nothing else queued, this task would be the very next to run.
	if t != nil && t.goroutine == goid.Get() && p != nil && p.ties != nil && p.loop() == t.loop &&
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
		t.loop.tasks.group.Switch(t.stepAside())
		t.unwindIfClosing()
	}
	return p.outcome()
}

func (t *Task) isNext() bool {
	return t.resumed && t.loop.microtasks.Len() == 0 && !t.loop.stopped.Load()
}

// AwaitContext is [Promise.Await] that returns ctx's cause if ctx ends first.
// The work behind p goes on, and its rejection counts as handled. The loop
// stays alive while ctx could still wake the task.
func (p *Promise[T]) AwaitContext(ctx context.Context, t *Task) (T, error) {
	const op = "uv.AwaitContext"
	var none T
	if err := p.checkAwait(op, t); err != nil {
		return none, err
	}
	l := t.loop
	switch {
	case ctx == nil:
		return none, core.Refuse(op, core.ErrNilContext)
	case ctx.Err() != nil && ctx != l.life.ctx:
		p.subscribe(new(wakeUp))
		return none, context.Cause(ctx)
	case p.settled() || ctx.Done() == nil || ctx == l.life.ctx:
		return p.Await(t)
	}
	wake := &wakeUp{t}
	p.subscribe(wake)
	defer context.AfterFunc(ctx, func() { l.post(func() { l.microtasks.Push(wake) }) })()
	t.setHolding(true)
	defer t.setHolding(false)
	l.tasks.group.Switch(t.stepAside())
	t.unwindIfClosing()
	if !p.settled() {
		return none, context.Cause(ctx)
	}
	return p.outcome()
}

// A wakeUp resumes its task the first time that it runs.
type wakeUp struct{ task *Task }

func (w *wakeUp) expired() bool { return w.task == nil }

func (w *wakeUp) run() {
	if t := w.task; t != nil {
		w.task = nil
		t.run()
	}
}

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
		return none, core.Refuse(op, libuv.ErrNilCallback)
	}
	// A panic is left with the worker if t is being unwound, and this never returns.
	w, earlier := t.worker, t.worker.failure
	if core.TryInto(&w.failure, func() { v, err = body(t) }); w.failure != earlier {
		err, w.failure = w.failure, earlier
	}
	if !t.isNext() {
		t.loop.microtasks.Push(t)
		t.loop.tasks.group.Switch(t.stepAside())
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
		return core.Refuse(op, err)
	}
	return nil
}

// checkRunning says why t cannot suspend now, if it cannot.
func (t *Task) checkRunning(op string) error {
	if t == nil || t.loop == nil {
		return core.Refuse(op, ErrWrongTask)
	}
	l := t.loop
	if t.goroutine != goid.Get() {
		if err := l.checkOwner(op); err != nil {
			return err
		}
	}
	switch {
	case l.tasks.running != t:
		return core.Refuse(op, ErrWrongTask)
	case l.life.stage == closing:
		return core.Refuse(op, ErrStopped)
	}
	return nil
}

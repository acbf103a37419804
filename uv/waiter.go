package uv

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/internal/uverr"
)

// A waiter is a task that waits for an event or for the end of a context, whichever
// comes first.
type waiter struct {
	task      *Task // nil once it has been woken
	ctx       context.Context
	watch     watch
	cancelled bool

	// atLoopEnd, if set, reports whether the wait is over as the loop ends. The task
	// then returns from it, and is not unwound.
	atLoopEnd func() bool
	serial    uint64

	waiting *Task // from begin until wait returns
}

// checkWait says why t cannot begin to wait with ctx, if it cannot.
func (t *Task) checkWait(ctx context.Context, op string) error {
	if err := t.checkRunning(op); err != nil {
		return err
	}
	if ctx == nil {
		return uverr.Refuse(op, uverr.ErrNilContext)
	}
	return context.Cause(ctx)
}

// begin must be followed by wait. The event may come between the two.
func (w *waiter) begin(ctx context.Context, t *Task) {
	w.task, w.waiting, w.ctx = t, t, ctx
	w.watch.start(ctx, t.loop, w)
	if w.atLoopEnd != nil {
		t.loop.watches.serial++
		w.serial, t.coroutine.waiter = t.loop.watches.serial, w
	}
}

// wait suspends the task. It returns nil if the event came first, and otherwise the
// context's cause.
func (w *waiter) wait() error {
	t, ctx := w.waiting, w.ctx
	t.setHolding(w.watch.group != nil)
	t.suspend()
	t.setHolding(false)
	w.watch.stop()
	w.task, w.waiting, w.ctx, t.coroutine.waiter = nil, nil, nil, nil
	if !t.coroutine.overdue {
		t.unwindIfClosing()
	}
	if w.cancelled {
		return context.Cause(ctx)
	}
	return nil
}

// wake is the event. It reports false if the context came first.
func (w *waiter) wake() (woken bool) {
	if w.task == nil || !w.watch.stopUnlessEnded() {
		return false
	}
	w.resume()
	return true
}

func (w *waiter) contextEnded() {
	w.cancelled = true
	w.resume()
}

func (w *waiter) resume() {
	w.task.loop.microtasks.Push(w.task)
	w.task = nil
}

// endWaits resumes the tasks whose waits are over as the loop ends, in the order
// that they began.
func (l *Loop) endWaits() {
	var waiters []*waiter
	for e := l.tasks.busy.First(); e != nil; e = e.Next() {
		if w := e.Value.waiter; w != nil {
			waiters = append(waiters, w)
		}
	}
	slices.SortFunc(waiters, func(a, b *waiter) int { return cmp.Compare(a.serial, b.serial) })
	for _, w := range waiters {
		if w.atLoopEnd() {
			w.waiting.coroutine.overdue = true
			w.waiting.enter()
		}
	}
}

// A waitLine is tasks that wait their turn, first come, first served. Each has a slot
// for a value that it brings or is given.
type waitLine[T any] struct {
	waiters queue.List[lineWaiter[T]]
	spare   *queue.Element[lineWaiter[T]] // so that a busy line allocates nothing
}

type lineWaiter[T any] struct {
	waiter
	slot   T
	inLine bool
}

// wait suspends t until its turn or the end of ctx, and returns what is in its slot.
func (line *waitLine[T]) wait(ctx context.Context, t *Task, slot T) (T, error) {
	e := line.spare
	if e == nil {
		e = new(queue.Element[lineWaiter[T]])
	}
	line.spare = nil
	w := &e.Value
	w.slot, w.inLine = slot, true
	line.waiters.Push(e)
	defer func() {
		if w.inLine {
			line.waiters.Remove(e)
		}
		*w, line.spare = lineWaiter[T]{}, e
	}()
	w.begin(ctx, t)
	err := w.wait()
	return w.slot, err
}

// wakeFirst wakes the first task whose context has not ended, and returns its slot,
// or nil if there is none.
func (line *waitLine[T]) wakeFirst() (slot *T) {
	for e := line.waiters.First(); e != nil; e = line.waiters.First() {
		line.waiters.Remove(e)
		e.Value.inLine = false
		if e.Value.wake() {
			return &e.Value.slot
		}
	}
	return nil
}

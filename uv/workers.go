package uv

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/petermattis/goid"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/coro"
	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/queue"
)

// A worker is a coroutine that runs one task after another.
type worker struct {
	coro.Coroutine
	goroutine int64
	caller    *coro.Coroutine // who goes on when the task suspends or ends

	task    *Task // nil between tasks
	body    taskBody
	code    probe.Code // of users' function in body
	scope   *scope
	labels  coro.Labels // the profiler's, of the task's starter
	lineage Lineage
	waiter  *waiter // if the task is in a wait that the loop's end brings to an end
	failure *PanicError
	exited  bool
	holding bool // the task keeps the loop alive
	overdue bool // the task has outlived its loop, and is unwound if it awaits

	place queue.Element[*worker] // among the busy ones
}

func (s *tasks) hire() (w *worker) {
	if len(s.idle.workers) > 0 {
		w = s.idle.pop()
	} else {
		s.idle.missed()
		w = s.newWorker()
	}
	s.busy.Push(&w.place)
	return w
}

func (s *tasks) newWorker() *worker {
	w := new(worker)
	w.place.Value = w
	work := func() {
		w.goroutine = goid.Get()
		w.task.goroutine = w.goroutine
		l := w.task.loop
		l.core.SwitchTo(w.goroutine)
		l.watchdog.addCoroutine(w.goroutine)
		defer l.watchdog.removeCoroutine(w.goroutine)
		for w.task != nil {
			w.labels.Set()
			core.TryInto(&w.failure, func() { w.body.call(w.task) })
			s.ended = w
			s.group.Switch(&w.Coroutine, w.caller)
		}
	}
	s.group.Init(&w.Coroutine, work, func(exited bool) *coro.Coroutine {
		if w.exited = exited; exited {
			s.ended = w
		}
		return w.caller
	})
	return w
}

func (l *Loop) dismiss(w *worker) {
	s := &l.tasks
	s.busy.Remove(&w.place)
	w.task, w.body, w.scope, w.failure = nil, nil, nil, nil
	if w.exited {
		return
	}
	idle := &s.idle
	if len(idle.workers) >= workersAlwaysKept && idle.review == nil {
		l.scheduleReview()
	}
	if len(idle.workers) < workersAlwaysKept+idle.extra {
		idle.workers = append(idle.workers, w)
	} else {
		idle.retired++
		s.retire(w)
	}
}

// retire ends the coroutine of a worker that has no task.
func (s *tasks) retire(w *worker) {
	w.caller = s.current()
	s.group.Switch(w.caller, &w.Coroutine)
}

func (s *tasks) retireAll() {
	for len(s.idle.workers) > 0 {
		s.retire(s.idle.pop())
	}
	if s.idle.review != nil {
		s.idle.review.Stop()
	}
	s.idle.workers = nil
}

const (
	workersAlwaysKept = 256
	reviewPeriod      = time.Second
)

// idleWorkers wait for the next tasks, as a new coroutine costs as much as ten
// switches. A single burst of tasks leaves only workersAlwaysKept behind. If
// bursts recur, their workers are kept until they have been idle for a period.
type idleWorkers struct {
	workers []*worker
	extra   int // how many more than workersAlwaysKept may stay

	// Of the present period.
	retired, fewest int
	// Go's timer, as one of libuv's would show in the loop's timeout.
	review    *time.Timer
	reviewDue atomic.Bool
}

func (idle *idleWorkers) pop() (w *worker) {
	last := len(idle.workers) - 1
	w, idle.workers[last], idle.workers = idle.workers[last], nil, idle.workers[:last]
	idle.fewest = min(idle.fewest, last)
	return w
}

// missed learns from each worker that was retired too soon.
func (idle *idleWorkers) missed() {
	if idle.retired > 0 {
		idle.retired--
		idle.extra++
	}
}

func (l *Loop) scheduleReview() {
	idle := &l.tasks.idle
	idle.fewest = len(idle.workers)
	idle.review = time.AfterFunc(reviewPeriod, func() {
		idle.reviewDue.Store(true)
		l.wake()
	})
}

// reviewWorkers retires the extra ones that a whole period has not needed.
func (l *Loop) reviewWorkers() {
	idle := &l.tasks.idle
	for range idle.fewest - workersAlwaysKept {
		idle.extra--
		l.tasks.retire(idle.pop())
	}
	idle.workers, idle.retired, idle.review = slices.Clone(idle.workers), 0, nil
	idle.reviewDue.Store(false)
	if len(idle.workers) > workersAlwaysKept {
		l.scheduleReview()
	}
}

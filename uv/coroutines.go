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

// A coroutine is a goroutine and its stack, which run one task after another.
type coroutine struct {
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

	place queue.Element[*coroutine] // among the busy ones
}

// takeCoroutine returns an idle one, or else a new one.
func (s *tasks) takeCoroutine() (c *coroutine) {
	if len(s.idle.coroutines) > 0 {
		c = s.idle.pop()
	} else {
		s.idle.noteShortage()
		c = s.newCoroutine()
	}
	s.busy.Push(&c.place)
	return c
}

func (s *tasks) newCoroutine() *coroutine {
	c := new(coroutine)
	c.place.Value = c
	work := func() {
		c.goroutine = goid.Get()
		c.task.goroutine = c.goroutine
		l := c.task.loop
		l.core.SwitchTo(c.goroutine)
		l.watchdog.addCoroutine(c.goroutine)
		defer l.watchdog.removeCoroutine(c.goroutine)
		for c.task != nil {
			c.labels.Set()
			core.TryInto(&c.failure, func() { c.body.call(c.task) })
			s.ended = c
			s.group.Switch(&c.Coroutine, c.caller)
		}
	}
	s.group.Init(&c.Coroutine, work, func(exited bool) *coro.Coroutine {
		c.exited = exited
		if exited {
			s.ended = c
		}
		return c.caller
	})
	return c
}

// releaseCoroutine follows the end of a task. It keeps c for the next one, if there is room.
func (l *Loop) releaseCoroutine(c *coroutine) {
	s := &l.tasks
	s.busy.Remove(&c.place)
	c.task, c.body, c.scope, c.failure = nil, nil, nil, nil
	if c.exited {
		return
	}
	idle := &s.idle
	if len(idle.coroutines) >= coroutinesAlwaysKept && idle.review == nil {
		l.scheduleReview()
	}
	if len(idle.coroutines) < coroutinesAlwaysKept+idle.extra {
		idle.coroutines = append(idle.coroutines, c)
	} else {
		idle.turnedAway++
		s.endCoroutine(c)
	}
}

// endCoroutine ends one that has no task.
func (s *tasks) endCoroutine(c *coroutine) {
	c.caller = s.current()
	s.group.Switch(c.caller, &c.Coroutine)
}

func (s *tasks) endIdleCoroutines() {
	for len(s.idle.coroutines) > 0 {
		s.endCoroutine(s.idle.pop())
	}
	if s.idle.review != nil {
		s.idle.review.Stop()
	}
	s.idle.coroutines = nil
}

const (
	coroutinesAlwaysKept = 256
	reviewPeriod         = time.Second
)

// idleCoroutines wait for the next tasks, as a new coroutine costs as much as ten
// switches. A single burst of tasks leaves only coroutinesAlwaysKept behind. If
// bursts recur, their coroutines are kept until they have been idle for a period.
type idleCoroutines struct {
	coroutines []*coroutine
	extra      int // how many more than coroutinesAlwaysKept may stay

	// In the present period: how many were ended for want of room, and the fewest that were idle.
	turnedAway, fewest int
	// Go's timer, as one of libuv's would show in the loop's timeout.
	review    *time.Timer
	reviewDue atomic.Bool
}

func (idle *idleCoroutines) pop() (c *coroutine) {
	last := len(idle.coroutines) - 1
	c, idle.coroutines[last], idle.coroutines = idle.coroutines[last], nil, idle.coroutines[:last]
	idle.fewest = min(idle.fewest, last)
	return c
}

// noteShortage precedes the making of a coroutine. If one was ended in this period for want
// of room, that was too soon, so it makes room for one more.
func (idle *idleCoroutines) noteShortage() {
	if idle.turnedAway > 0 {
		idle.turnedAway--
		idle.extra++
	}
}

func (l *Loop) scheduleReview() {
	idle := &l.tasks.idle
	idle.fewest = len(idle.coroutines)
	idle.review = time.AfterFunc(reviewPeriod, func() {
		idle.reviewDue.Store(true)
		l.wake()
	})
}

// reviewIdleCoroutines ends the extra ones that a whole period has not needed.
func (l *Loop) reviewIdleCoroutines() {
	idle := &l.tasks.idle
	for range idle.fewest - coroutinesAlwaysKept {
		idle.extra--
		l.tasks.endCoroutine(idle.pop())
	}
	idle.coroutines, idle.turnedAway, idle.review = slices.Clone(idle.coroutines), 0, nil
	idle.reviewDue.Store(false)
	if len(idle.coroutines) > coroutinesAlwaysKept {
		l.scheduleReview()
	}
}

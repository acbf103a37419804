package uv

import (
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/queue"
)

// Shared returns l's one value of type T, which starts as zero. It is where a
// package keeps its state for each loop, under a type of its own.
func Shared[T any](l *Loop) *T {
	l.own("uv.Shared")
	return core.Shared[T](l.core)
}

// AddCleanup has fn called as the loop ends, however it ends, unless cancel is
// called first. Clean-ups follow the exit hooks, in the order that they were
// added. Unlike a hook, one is not skipped when another panics.
//
// fn cannot await, and nothing that it schedules runs. It reports a failure with
// [Loop.Fail].
func (l *Loop) AddCleanup(fn func()) (cancel func()) {
	const op = "uv.AddCleanup"
	l.accept(op, fn != nil)
	added := new(cleanup)
	l.addCleanup(added, funcJob(fn))
	return func() {
		if l.ownUnlessStopped(op) {
			l.removeCleanup(added)
		}
	}
}

// A cleanup is a job's place among the clean-ups. Its Value is nil unless it is there.
type cleanup = queue.Element[job]

func (l *Loop) addCleanup(c *cleanup, j job) {
	c.Value = j
	l.life.cleanups.Push(c)
}

func (l *Loop) removeCleanup(c *cleanup) {
	if c.Value != nil {
		c.Value = nil
		l.life.cleanups.Remove(c)
	}
}

func (l *Loop) cleanUp() {
	for c := l.life.cleanups.First(); c != nil; c = l.life.cleanups.First() {
		j := c.Value
		l.removeCleanup(c)
		l.attempt(j.run)
	}
}

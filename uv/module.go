package uv

import "github.com/go-libuv/libuv/internal/core"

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
	added := l.life.cleanups.PushBack(fn)
	return func() {
		if l.ownUnlessStopped(op) {
			l.life.cleanups.Remove(added)
		}
	}
}

func (l *Loop) cleanUp() {
	for all := &l.life.cleanups; all.Len() > 0; {
		l.attempt(all.Remove(all.Front()).(func()))
	}
}

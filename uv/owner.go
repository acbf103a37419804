package uv

import (
	"errors"

	"github.com/petermattis/goid"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

// IsCurrent reports whether the caller is a callback or a task of l. Any
// goroutine may call it, and l may be nil.
func (l *Loop) IsCurrent() bool { return l != nil && l.core.Owned() }

// Check returns nil if the caller is a callback or a task of l. Otherwise it
// returns the error with which this package would refuse a call named op:
// [ErrWrongGoroutine], [ErrStopped] once the loop has stopped, or a complaint
// about a nil or zero l. Begin each method of a loop-owned type with it.
func (l *Loop) Check(op string) error {
	switch {
	case l.IsCurrent():
		return nil
	case !l.made():
		return uverr.Refuse(op, errZeroLoop)
	case l.stopped.Load():
		return uverr.Refuse(op, ErrStopped)
	}
	return uverr.Refuse(op, ErrWrongGoroutine)
}

// checkTask is Check for a call that must also be made by t.
func (l *Loop) checkTask(op string, t *Task) error {
	if err := l.Check(op); err != nil {
		return err
	}
	if t == nil || t != l.tasks.running {
		return uverr.Refuse(op, ErrWrongTask)
	}
	if t.pinned {
		return uverr.Refuse(op, errPinned)
	}
	return nil
}

// made reports whether l came from Run or Start.
func (l *Loop) made() bool { return l != nil && l.core != nil }

// own panics unless the caller is on the loop.
func (l *Loop) own(op string) {
	if l == nil || !l.core.Knows(goid.Get()) {
		l.confirmOwner(op)
	}
}

func (l *Loop) confirmOwner(op string) {
	if err := l.Check(op); err != nil {
		panic(err)
	}
}

// accept is own for a call that takes a callback.
func (l *Loop) accept(op string, hasCallback bool) {
	if l == nil || !l.core.Knows(goid.Get()) || !hasCallback {
		l.confirmCall(op, hasCallback)
	}
}

func (l *Loop) confirmCall(op string, hasCallback bool) {
	l.confirmOwner(op)
	insist(hasCallback, op, libuv.ErrNilCallback)
}

// ownUnlessStopped is own for a call that tidies up, and so has nothing to do
// once the loop has gone.
func (l *Loop) ownUnlessStopped(op string) (owned bool) {
	if l.core.Knows(goid.Get()) {
		return true
	}
	err := l.Check(op)
	if err != nil && !errors.Is(err, ErrStopped) {
		panic(err)
	}
	return err == nil
}

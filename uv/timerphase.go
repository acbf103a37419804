package uv

import (
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/probe"
)

// runTimers is the timers phase.
func (l *Loop) runTimers() {
	now := l.timers.readClock()
	anyDue := l.timers.dueList(now) != nil
	l.timers.beginPass()
	// After a throw Node starts the pass again, which skips one checkpoint.
	for completed := false; !completed && !l.stopped.Load(); {
		completed = l.runDueLists(now)
	}
	l.timers.endPass()
	if anyDue || l.rule != Node10 {
		l.checkpointAfterList()
	}
}

func (l *Loop) runDueLists(now millis) (completed bool) {
	for first := true; ; first = false {
		list := l.timers.dueList(now)
		if list == nil {
			return true
		}
		id := list.id
		if !first && !l.checkpointAfterList() || !l.runList(list, id, now) {
			return false
		}
	}
}

// checkpointAfterList is checkpoint, which Node 10 repeats until it completes.
func (l *Loop) checkpointAfterList() (completed bool) {
	for !l.checkpoint() {
		if l.rule != Node10 {
			return false
		}
	}
	return true
}

// runList runs the due timers of a list, for as long as it keeps its id: a
// callback that stops the last one gives the list up for reuse.
func (l *Loop) runList(list *timerList, id uint64, now millis) (completed bool) {
	var previous *Timer
	for list.id == id {
		t := list.first()
		switch {
		case t == nil:
			l.timers.drop(list)
			return true
		case now-t.start < list.delay:
			l.timers.delayList(list, max(t.start+list.delay, now+1))
			return true
		}
		// Node 10 gives each unreferenced timer a list of its own.
		if previous != nil && l.hasCheckpointWork() && (l.rule != Node10 || !previous.is(referenced) || !t.is(referenced)) && !l.checkpoint() {
			return false
		}
		if l.stopped.Load() || !t.fire() {
			return false
		}
		previous = t
	}
	return true
}

// fire runs a due timer, and reports whether a checkpoint is owed.
func (t *Timer) fire() (checkpointOwed bool) {
	l := t.scope.loop
	timers := &l.timers
	t.unlink()
	var start millis
	if t.is(repeats) && t.fn != nil { // for one that was stopped, Node does not read the clock
		start, timers.repeating = timers.readClock(), t
	}
	var failure *PanicError
	if t.fn != nil {
		t.scope.Enter()
		l.begin(t.fn, probe.Key(t))
		core.TryInto(&failure, t.fn)
	}
	if t.is(repeats) && t.delay() != 0 {
		timers.insert(t, start)
	} else if t.next == nil {
		t.setState(t.state &^ live)
	}
	return l.afterMacrotask(failure)
}

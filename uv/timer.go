package uv

import (
	"log/slog"
	"math"
	"time"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/probe"
)

// MaxDelay is the longest delay that Node's timers take, about 24.8 days.
const MaxDelay = math.MaxInt32 * time.Millisecond

// A Timer is a timeout or an interval.
type Timer struct {
	loop       *Loop
	fn         func() // nil once stopped
	prev, next *Timer // nil unless it is in a list
	start      millis
	delay      int32 // in milliseconds; zero if it was stopped while live

	repeats    bool
	referenced bool
	live       bool // from being armed until its last callback has returned
}

// SetTimeout is setTimeout: fn runs once, d after this call.
//
// As in Node, the clock and d count whole milliseconds, rounded down, and a d
// below one millisecond or above [MaxDelay] becomes one millisecond. The second
// case logs a warning through [log/slog].
func (l *Loop) SetTimeout(d time.Duration, fn func()) *Timer {
	l.accept("uv.SetTimeout", fn != nil)
	return l.newTimer(d, fn, false)
}

// SetInterval is setInterval: fn runs every d, counted from the start of its
// last run, until the timer is stopped. Missed periods are dropped. d is read
// as in [Loop.SetTimeout].
func (l *Loop) SetInterval(d time.Duration, fn func()) *Timer {
	l.accept("uv.SetInterval", fn != nil)
	return l.newTimer(d, fn, true)
}

func (l *Loop) newTimer(d time.Duration, fn func(), repeats bool) *Timer {
	t := &Timer{loop: l, fn: fn, delay: delayOf(d), repeats: repeats, referenced: true}
	l.created(probe.Key(t))
	t.arm()
	return t
}

// Sleep returns a promise that a timeout of d fulfils.
func (l *Loop) Sleep(d time.Duration) *Promise[struct{}] {
	l.own("uv.Sleep")
	p := newPromise[struct{}](l)
	l.SetTimeout(d, p.fulfil)
	return p
}

func delayOf(d time.Duration) int32 {
	if d > MaxDelay {
		slog.Warn("uv: a timer's delay is above MaxDelay, so as in Node it is 1ms", "delay", d)
		return 1
	}
	return int32(max(d/time.Millisecond, 1))
}

// Stop is clearTimeout and clearInterval. It reports whether it kept the
// callback from running, or from running again.
func (t *Timer) Stop() bool {
	if !t.loop.ownUnlessEnded("uv.Timer.Stop") || t.fn == nil {
		return false
	}
	t.fn = nil
	if !t.live {
		return false
	}
	pending := t.next != nil || t.repeats
	t.unlink()
	if t.referenced {
		t.loop.timers.dropIfEmpty(t.delay)
	}
	t.setState(false, t.referenced)
	t.delay = 0
	return pending
}

// Refresh counts the timer's delay again from now. It revives a timeout that
// has fired, but not the callback of a timer that was stopped.
func (t *Timer) Refresh() {
	t.loop.own("uv.Timer.Refresh")
	if t.delay == 0 {
		return
	}
	if l := t.loop; l.origins != nil {
		l.origins.Revive(probe.Key(t), probe.Key(l.tasks.running))
	}
	t.arm()
}

// Ref makes the timer keep the loop alive, as a new one does.
func (t *Timer) Ref() {
	t.loop.own("uv.Timer.Ref")
	t.setState(t.live, true)
}

// Unref lets the loop end while the timer is pending.
func (t *Timer) Unref() {
	t.loop.own("uv.Timer.Unref")
	t.setState(t.live, false)
}

// HasRef reports whether the timer keeps the loop alive while it is pending.
func (t *Timer) HasRef() bool {
	t.loop.own("uv.Timer.HasRef")
	return t.referenced
}

func (t *Timer) arm() {
	timers := &t.loop.timers
	timers.insert(t, timers.readClock())
	t.setState(true, t.referenced)
}

func (t *Timer) setState(live, referenced bool) {
	t.loop.timers.referenced += count(live && referenced) - count(t.live && t.referenced)
	t.live, t.referenced = live, referenced
}

// fire runs a due timer, and reports whether a checkpoint is owed.
func (t *Timer) fire() (checkpointOwed bool) {
	timers := &t.loop.timers
	t.unlink()
	var start millis
	if t.repeats && t.fn != nil { // for one that was stopped, Node does not read the clock
		start, timers.repeating = timers.readClock(), t
	}
	var failure *PanicError
	if t.fn != nil {
		t.loop.begin(t.fn, probe.Key(t))
		core.TryInto(&failure, t.fn)
	}
	if t.repeats && t.delay != 0 {
		timers.insert(t, start)
	} else if t.next == nil {
		t.setState(false, t.referenced)
	}
	return t.loop.afterMacrotask(failure)
}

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
		case now-t.start < millis(list.delay):
			l.timers.delayList(list, max(t.start+millis(list.delay), now+1))
			return true
		}
		// Node 10 gives each unreferenced timer a list of its own.
		if previous != nil && l.hasCheckpointWork() && (l.rule != Node10 || !previous.referenced || !t.referenced) && !l.checkpoint() {
			return false
		}
		if l.stopped.Load() || !t.fire() {
			return false
		}
		previous = t
	}
	return true
}

package uv

import (
	"log/slog"
	"math"
	"time"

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
// callback from running, or from running again. As in JavaScript, t may be nil.
func (t *Timer) Stop() bool {
	if t == nil || !t.loop.ownUnlessEnded("uv.Timer.Stop") || t.fn == nil {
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

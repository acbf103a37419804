package uv

import (
	"context"
	"math"
	"time"

	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/uverr"
)

// MaxDelay is the longest delay that JavaScript's timers take, about 24.8 days;
// Node runs a longer one after a millisecond. It is for those who interpret
// JavaScript's numbers: this package takes any delay at its word.
const MaxDelay = math.MaxInt32 * time.Millisecond

// A Timer is a timeout or an interval.
type Timer struct {
	scope      *scope
	fn         func() // nil once stopped
	prev, next *Timer // nil unless it is in a list
	start      millis

	// The delay is in two parts, which hold the milliseconds of any Duration. With an
	// int64, a Timer would move up to the allocator's next size.
	delayLow  uint32
	delayHigh uint16
	state     timerState
}

type timerState uint8

const (
	repeats    timerState = 1 << iota
	referenced            // by its user; that counts only while it is live
	live                  // from being armed until its last callback has returned
)

func (t *Timer) is(flags timerState) bool { return t.state&flags == flags }

// delay is zero if the timer was stopped while live.
func (t *Timer) delay() millis { return millis(t.delayHigh)<<32 | millis(t.delayLow) }

func (t *Timer) setDelay(delay millis) { t.delayHigh, t.delayLow = uint16(delay>>32), uint32(delay) }

// SetTimeout is setTimeout: fn runs once, d after this call.
//
// As in Node, the clock and d count whole milliseconds, rounded down, and a d
// below one millisecond becomes one.
func (l *Loop) SetTimeout(d time.Duration, fn func()) *Timer {
	l.accept("uv.SetTimeout", fn != nil)
	return l.newTimer(d, fn, referenced)
}

// SetInterval is setInterval: fn runs every d, counted from the start of its
// last run, until the timer is stopped. Missed periods are dropped. d is read
// as in [Loop.SetTimeout].
func (l *Loop) SetInterval(d time.Duration, fn func()) *Timer {
	l.accept("uv.SetInterval", fn != nil)
	return l.newTimer(d, fn, referenced|repeats)
}

func (l *Loop) newTimer(d time.Duration, fn func(), state timerState) *Timer {
	t := &Timer{scope: l.scope, fn: fn, state: state}
	t.setDelay(millis(max(d/time.Millisecond, 1)))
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

// SleepContext is [Loop.Sleep] that ends early if ctx does: the timer is stopped,
// and the promise is rejected with ctx's cause.
func (l *Loop) SleepContext(ctx context.Context, d time.Duration) *Promise[struct{}] {
	const op = "uv.SleepContext"
	l.own(op)
	insist(ctx != nil, op, uverr.ErrNilContext)
	if ctx.Err() != nil {
		return Rejected[struct{}](l, context.Cause(ctx))
	}
	p, origin, w := newPromise[struct{}](l), callerOfCaller(), new(watch)
	timer := l.SetTimeout(d, func() {
		if w.stopUnlessEnded() {
			p.fulfil()
		}
	})
	w.start(ctx, l, watcherFunc(func() {
		timer.Stop()
		p.reject(context.Cause(ctx), origin)
	}))
	return p
}

// Stop is clearTimeout and clearInterval. It reports whether it kept the
// callback from running, or from running again. As in JavaScript, t may be nil.
func (t *Timer) Stop() bool {
	if t == nil || !t.scope.loop.ownUnlessStopped("uv.Timer.Stop") || t.fn == nil {
		return false
	}
	l := t.scope.loop
	t.fn = nil
	dropValues(&t.scope)
	if !t.is(live) {
		return false
	}
	pending := t.next != nil || t.is(repeats)
	t.unlink()
	if t.is(referenced) {
		l.timers.dropIfEmpty(t.delay())
	} else {
		l.timers.noteLeftBehind()
	}
	t.setState(t.state &^ live)
	t.setDelay(0)
	return pending
}

// Refresh counts the timer's delay again from now. It revives a timeout that
// has fired, but not the callback of a timer that was stopped.
func (t *Timer) Refresh() {
	l := t.scope.loop
	l.own("uv.Timer.Refresh")
	if t.delay() == 0 {
		return
	}
	if !t.is(live) && t.fn != nil {
		t.scope = l.scope // as in Node, a timer that is revived counts as new
	}
	if l.origins != nil {
		l.origins.Revive(probe.Key(t), probe.Key(l.tasks.running))
	}
	t.arm()
}

// Ref makes the timer keep the loop alive, as a new one does.
func (t *Timer) Ref() {
	t.scope.loop.own("uv.Timer.Ref")
	t.setState(t.state | referenced)
}

// Unref lets the loop end while the timer is pending.
func (t *Timer) Unref() {
	t.scope.loop.own("uv.Timer.Unref")
	t.setState(t.state &^ referenced)
}

// HasRef reports whether the timer keeps the loop alive while it is pending.
func (t *Timer) HasRef() bool {
	t.scope.loop.own("uv.Timer.HasRef")
	return t.is(referenced)
}

func (t *Timer) arm() {
	timers := &t.scope.loop.timers
	timers.insert(t, timers.readClock())
	t.setState(t.state | live)
}

func (t *Timer) setState(state timerState) {
	before := count(t.is(live | referenced))
	t.state = state
	t.scope.loop.timers.referenced += count(t.is(live|referenced)) - before
}

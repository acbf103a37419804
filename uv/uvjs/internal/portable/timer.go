package portable

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/go-libuv/libuv/uv"
)

// A Timer is a [uv.Timer] that can be taken off its loop, and put on another with the
// time that it had left.
type Timer struct {
	timer  *uv.Timer // nil unless it is waiting on a loop, or firing
	fn     func()
	values uv.Snapshot // of the code that started it
	delay  time.Duration
	due    time.Duration // since epoch

	repeats      bool
	unreferenced bool
	shortened    bool // timer is a timeout for what was left of delay
}

var epoch = time.Now()

// Start starts a timeout or an interval, in place of any earlier one. l may be nil.
// fn must begin with a call to Fired.
func (t *Timer) Start(l *uv.Loop, delay time.Duration, repeats bool, fn func()) {
	t.Stop()
	t.fn, t.delay, t.repeats = fn, delay, repeats
	t.countFromNow()
	if l == nil {
		return
	}
	t.values = l.Snapshot()
	if repeats {
		t.use(l.SetInterval(delay, fn), false)
	} else {
		t.use(l.SetTimeout(delay, fn), false)
	}
}

func (t *Timer) countFromNow() {
	now := time.Since(epoch)
	t.due = now + min(t.delay, math.MaxInt64-now)
}

func (t *Timer) use(timer *uv.Timer, shortened bool) {
	t.timer, t.shortened = timer, shortened
	if t.unreferenced {
		timer.Unref()
	}
}

// Fired begins an interval's next period.
func (t *Timer) Fired(l *uv.Loop) {
	switch {
	case t.repeats && t.shortened:
		t.Start(l, t.delay, true, t.fn)
	case t.repeats:
		t.countFromNow()
	}
}

// Expire lets go of the loop after a timeout's last call.
func (t *Timer) Expire() { t.timer = nil }

// Repeats reports whether t is an interval.
func (t *Timer) Repeats() bool { return t.repeats }

// Refresh is [uv.Timer.Refresh].
func (t *Timer) Refresh(l *uv.Loop) {
	if t.timer == nil || t.shortened {
		t.Start(l, t.delay, t.repeats, t.fn)
		return
	}
	t.countFromNow()
	t.timer.Refresh()
}

// Stop takes t off its loop.
func (t *Timer) Stop() {
	t.timer.Stop()
	t.timer = nil
}

// HasRef is [uv.Timer.HasRef].
func (t *Timer) HasRef() bool { return !t.unreferenced }

// SetRef is [uv.Timer.Ref] or Unref.
func (t *Timer) SetRef(referenced bool) {
	t.unreferenced = !referenced
	switch {
	case t.timer == nil:
	case referenced:
		t.timer.Ref()
	default:
		t.timer.Unref()
	}
}

// Resume puts timers on l, to fire when they are due, and in that order.
func Resume(l *uv.Loop, timers []*Timer) {
	slices.SortStableFunc(timers, func(a, b *Timer) int { return cmp.Compare(a.due, b.due) })
	now := time.Since(epoch)
	for _, t := range timers {
		In(l, t.values, func() { t.use(l.SetTimeout(t.due-now, t.fn), true) })
	}
}

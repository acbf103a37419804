// Package look keeps our own timeouts from acting on stale state. A loop that was busy
// has not polled, and its timers run before it does: what they wait for may have
// arrived long ago.
package look

import (
	"time"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/uv"
)

// A Timer is a timeout that lets the loop poll before it fires, so that whatever has
// arrived can stop or refresh it.
type Timer struct {
	timer     *uv.Timer
	looking   *uv.Immediate // from the end of the delay until the loop has polled
	restarted bool          // by Progress
}

// After calls fn once d is over and the loop has polled.
func After(l *uv.Loop, d time.Duration, fn func()) *Timer {
	t := new(Timer)
	t.timer = l.SetTimeout(d, func() { t.look(l, fn) })
	return t
}

// AfterIf is [After] that polls only if mayHaveNews says so when d is over. Otherwise fn
// keeps its place among the loop's timers.
func AfterIf(l *uv.Loop, d time.Duration, mayHaveNews func() bool, fn func()) *Timer {
	t := new(Timer)
	t.timer = l.SetTimeout(d, func() {
		if mayHaveNews() {
			t.look(l, fn)
		} else {
			fn()
		}
	})
	return t
}

// AfterSteps is [After] for steps that others read from handle, and so cannot report: data
// that is unread when d is over counts as [Timer.Progress].
func AfterSteps(l *uv.Loop, d time.Duration, handle handles.Stream, fn func()) *Timer {
	t := new(Timer)
	t.timer = l.SetTimeout(d, func() {
		t.look(l, fn)
		if Readable(handle) {
			t.Progress()
		}
	})
	return t
}

func (t *Timer) look(l *uv.Loop, fn func()) {
	t.looking = l.SetImmediate(func() {
		t.looking = nil
		fn()
	})
}

// Stop keeps the timer from firing, for good. t may be nil.
func (t *Timer) Stop() {
	if t != nil {
		t.timer.Stop()
		t.stopLooking()
	}
}

// Refresh counts the delay again from now, even if the timer has fired.
func (t *Timer) Refresh() {
	t.timer.Refresh()
	t.stopLooking()
}

// Progress is for a limit on several steps, and follows each. A step that only the last
// poll found was held up by the loop and not by the peer, so the limit starts again, once.
// t may be nil.
func (t *Timer) Progress() {
	if t != nil && t.looking != nil && !t.restarted {
		t.restarted = true
		t.Refresh()
	}
}

// Unref lets the loop end while the timer is pending.
func (t *Timer) Unref() { t.timer.Unref() }

func (t *Timer) stopLooking() {
	if t.looking != nil {
		t.looking.Stop()
		t.looking = nil
	}
}

// AwaitPoll suspends t until the loop has polled.
func AwaitPoll(t *uv.Task) error {
	l := t.Loop()
	polled, r := uv.WithResolvers[struct{}](l)
	// This turn's poll may be over, so only the second check phase is sure to follow one.
	l.SetImmediate(func() { l.SetImmediate(func() { r.Resolve(struct{}{}) }) })
	_, err := polled.Await(t)
	return err
}

package eventloop

import (
	"reflect"
	"sync/atomic"
	"time"

	"github.com/dop251/goja"

	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvjs/internal/portable"
)

type (
	// A Timer is the result of [EventLoop.SetTimeout].
	Timer struct{ timer timer }
	// An Interval is the result of [EventLoop.SetInterval].
	Interval struct{ timer timer }
	// An Immediate is never made: scripts get Node's object. The name is for programs
	// that mention it.
	Immediate struct{}
)

type timer struct {
	cleared atomic.Bool

	// These belong to the loop.
	owner   *EventLoop
	fn      func(*goja.Runtime)
	clock   portable.Timer
	place   queue.Element[*timer]
	started bool // and not yet ended
}

// SetTimeout has fn called on the loop after timeout. If the loop is not running, that
// counts from its next start. It returns nil if the loop is terminated.
func (e *EventLoop) SetTimeout(fn func(*goja.Runtime), timeout time.Duration) *Timer {
	t := &Timer{timer{owner: e, fn: fn}}
	if !e.onLoop(func(l *uv.Loop) { t.timer.start(l, timeout, false) }) {
		return nil
	}
	return t
}

// SetInterval is [EventLoop.SetTimeout] that goes on calling fn.
func (e *EventLoop) SetInterval(fn func(*goja.Runtime), timeout time.Duration) *Interval {
	i := &Interval{timer{owner: e, fn: fn}}
	if !e.onLoop(func(l *uv.Loop) { i.timer.start(l, timeout, true) }) {
		return nil
	}
	return i
}

// ClearTimeout keeps t's function from being called, unless that has begun. t may be nil.
func (e *EventLoop) ClearTimeout(t *Timer) {
	if t != nil {
		t.timer.clear()
	}
}

// ClearInterval is [EventLoop.ClearTimeout] for an interval.
func (e *EventLoop) ClearInterval(i *Interval) {
	if i != nil {
		i.timer.clear()
	}
}

// clearFromScript lets a script clear a timer that Go has given it.
func (e *EventLoop) clearFromScript(value goja.Value) {
	switch value.ExportType() {
	case reflect.TypeFor[*Timer]():
		e.ClearTimeout(value.Export().(*Timer))
	case reflect.TypeFor[*Interval]():
		e.ClearInterval(value.Export().(*Interval))
	}
}

// onLoop calls fn at once if the caller is on the loop, and otherwise as a job.
func (e *EventLoop) onLoop(fn func(*uv.Loop)) (accepted bool) {
	e.mu.Lock()
	l, terminated := e.loop, e.terminated
	e.mu.Unlock()
	if l.IsCurrent() && !terminated {
		fn(l)
		return true
	}
	return e.RunOnLoop(func(*goja.Runtime) { fn(e.runtime.Loop()) })
}

func (t *timer) start(l *uv.Loop, delay time.Duration, repeats bool) {
	if !t.cleared.Load() {
		t.place.Value, t.started = t, true
		t.owner.timers.Push(&t.place)
		t.clock.Start(l, delay, repeats, t.fire)
	}
}

func (t *timer) fire() {
	r := t.owner.runtime
	t.clock.Fired(r.Loop())
	if !t.clock.Repeats() {
		t.end()
	}
	if !t.cleared.Load() {
		t.fn(r.VM())
	}
}

func (t *timer) clear() {
	t.cleared.Store(true)
	t.owner.onLoop(func(*uv.Loop) { t.end() })
}

func (t *timer) end() {
	if t.started {
		t.started = false
		t.clock.Stop()
		t.owner.timers.Remove(&t.place)
	}
}

func (e *EventLoop) resumeTimers(l *uv.Loop) {
	var clocks []*portable.Timer
	for t := e.timers.First(); t != nil; t = t.Next() {
		clocks = append(clocks, &t.Value.clock)
	}
	portable.Resume(l, clocks)
}

func (e *EventLoop) clearTimers() {
	for e.timers.First() != nil {
		e.timers.First().Value.end()
	}
	if e.runtime != nil {
		e.link.ClearTimers()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.pending = 0
}

func (e *EventLoop) countPending() (n int) {
	for t := e.timers.First(); t != nil; t = t.Next() {
		n++
	}
	if e.runtime != nil {
		n += e.link.Pending()
	}
	return n
}

package main

import (
	"time"

	"github.com/dop251/goja"

	"github.com/go-libuv/libuv/uv"
)

// goja has no call that queues a job, but a settled promise does just that. So a
// throw in a microtask ends the script as an unhandled rejection.
const queueMicrotask = `(fn) => {
	if (typeof fn !== "function") throw new TypeError("the callback must be a function");
	Promise.resolve().then(() => { fn() });
}`

func (h *host) addScheduling() {
	l := h.loop
	for name, value := range map[string]any{
		"setTimeout": func(fn, delay goja.Value, args ...goja.Value) *timer {
			return &timer{l.SetTimeout(durationOf(delay), h.callback(fn, args...))}
		},
		"setInterval": func(fn, delay goja.Value, args ...goja.Value) *timer {
			return &timer{l.SetInterval(durationOf(delay), h.callback(fn, args...))}
		},
		"setImmediate": func(fn goja.Value, args ...goja.Value) *immediate {
			return &immediate{l.SetImmediate(h.callback(fn, args...))}
		},
		"clearTimeout":   stop[*timer],
		"clearInterval":  stop[*timer],
		"clearImmediate": stop[*immediate],
		"queueMicrotask": must(h.vm.RunString(queueMicrotask)),
		"process": map[string]any{
			"nextTick": func(fn goja.Value, args ...goja.Value) { l.NextTick(h.callback(fn, args...)) },
		},
	} {
		check(h.vm.Set(name, value))
	}
}

// These are Node's Timeout and Immediate. The script sees the methods of what they
// embed as ref, unref, hasRef and refresh.
type (
	timer     struct{ *uv.Timer }
	immediate struct{ *uv.Immediate }
)

// As in Node, these return their receiver.

func (t *timer) Ref() *timer           { t.Timer.Ref(); return t }
func (t *timer) Unref() *timer         { t.Timer.Unref(); return t }
func (t *timer) Refresh() *timer       { t.Timer.Refresh(); return t }
func (i *immediate) Ref() *immediate   { i.Immediate.Ref(); return i }
func (i *immediate) Unref() *immediate { i.Immediate.Unref(); return i }

// stop ignores anything but a T, as Node does.
func stop[T interface{ Stop() bool }](value any) {
	if scheduled, ok := value.(T); ok {
		scheduled.Stop()
	}
}

// durationOf leaves Node's rules to the loop, and only keeps the number in range.
func durationOf(delay goja.Value) time.Duration {
	if delay == nil {
		return 0
	}
	return time.Duration(min(max(delay.ToInteger(), 0), 1<<31)) * time.Millisecond
}

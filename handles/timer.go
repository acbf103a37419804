package handles

/*
#cgo nocallback uv_timer_start
#cgo nocallback uv_timer_stop
#cgo nocallback uv_timer_again
#cgo nocallback uv_timer_set_repeat
#cgo nocallback uv_timer_get_repeat
#cgo nocallback uv_timer_get_due_in
#include "uv.h"
*/
import "C"

import (
	"container/list"
	"errors"
	"math"
	"time"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Timer is a uv_timer_t. libuv counts whole milliseconds, so durations are
// rounded up.
type Timer struct {
	handle
	postponed *list.Element // its place among the postponedTimers
}

var errNegativeDuration = errors.New("negative duration")

// NewTimer wraps uv_timer_init.
func NewTimer(loop *libuv.Loop) (*Timer, error) {
	t := new(Timer)
	return opened(t, t.open(loop, "uv_timer_init", libuv.TimerHandle, t, func(loop *C.uv_loop_t, h unsafe.Pointer) C.int {
		return C.uv_timer_init(loop, (*C.uv_timer_t)(h))
	}))
}

func (t *Timer) timer() *C.uv_timer_t { return (*C.uv_timer_t)(t.object.Ptr()) }

// Start wraps uv_timer_start. callback runs once timeout has passed since
// [libuv.Loop.Now], and then every repeat unless that is zero. An active timer
// is restarted.
//
// A timer that is started with no timeout from a timer's callback runs in the
// next timers phase. libuv before 1.48 would run it in the same one, which then
// might never end.
func (t *Timer) Start(timeout, repeat time.Duration, callback func()) error {
	const op = "uv_timer_start"
	switch {
	case callback == nil:
		return uverr.Refuse(op, libuv.ErrNilCallback)
	case timeout < 0 || repeat < 0:
		return uverr.Refuse(op, errNegativeDuration)
	}
	return t.do(op, func() C.int {
		t.callback = callback
		t.cancelPostponed()
		if timeout == 0 && t.postpone() {
			timeout = math.MaxInt64
		}
		return C.uv_timer_start(t.timer(), C.uv_timer_cb(C.gouv_on_timer), milliseconds(timeout), milliseconds(repeat))
	})
}

// Stop wraps uv_timer_stop.
func (t *Timer) Stop() error {
	return t.do("uv_timer_stop", func() C.int {
		t.beforeStop()
		return C.uv_timer_stop(t.timer())
	})
}

// Again wraps uv_timer_again: it restarts a repeating timer, with the repeat
// as its timeout. It returns [libuv.EINVAL] if the timer was never started.
func (t *Timer) Again() error {
	return t.doEvenIfClosing("uv_timer_again", func() C.int {
		if t.postponed != nil && C.uv_timer_get_repeat(t.timer()) != 0 {
			t.cancelPostponed()
		}
		return C.uv_timer_again(t.timer())
	})
}

// SetRepeat wraps uv_timer_set_repeat. It takes effect when the timer next
// fires.
func (t *Timer) SetRepeat(repeat time.Duration) error {
	const op = "uv_timer_set_repeat"
	if repeat < 0 {
		return uverr.Refuse(op, errNegativeDuration)
	}
	return t.do(op, func() C.int {
		C.uv_timer_set_repeat(t.timer(), milliseconds(repeat))
		return 0
	})
}

// Repeat wraps uv_timer_get_repeat.
func (t *Timer) Repeat() (repeat time.Duration) {
	t.inspect("uv_timer_get_repeat", func() { repeat = duration(C.uv_timer_get_repeat(t.timer())) })
	return repeat
}

// DueIn wraps uv_timer_get_due_in: the time from [libuv.Loop.Now] until the
// timer expires, or zero if it has.
func (t *Timer) DueIn() (left time.Duration) {
	t.inspect("uv_timer_get_due_in", func() {
		if t.postponed == nil {
			left = duration(C.uv_timer_get_due_in(t.timer()))
		}
	})
	return left
}

func (t *Timer) beforeClose() { t.beforeStop() }

// beforeStop gives a parked timer its real timeout, which libuv reports even after a stop.
func (t *Timer) beforeStop() {
	if t.postponed != nil {
		t.cancelPostponed()
		C.uv_timer_start(t.timer(), C.uv_timer_cb(C.gouv_on_timer), 0, C.uv_timer_get_repeat(t.timer()))
	}
}

func milliseconds(d time.Duration) C.uint64_t {
	return (C.uint64_t(d) + C.uint64_t(time.Millisecond-1)) / C.uint64_t(time.Millisecond)
}

func duration(ms C.uint64_t) time.Duration {
	return min(time.Duration(ms), math.MaxInt64/time.Millisecond) * time.Millisecond
}

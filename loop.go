package libuv

/*
#cgo nocallback uv_loop_alive
#cgo nocallback uv_now
#cgo nocallback uv_update_time
#cgo nocallback uv_hrtime
#include <stdlib.h>
#include "uv.h"
*/
import "C"

import (
	"errors"
	"sync"
	"time"
	"unsafe"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/uverr"
)

// A Loop is a uv_loop_t. Make one with [NewLoop], and free it with
// [Loop.Close].
type Loop core.Loop

// RunMode says how long [Loop.Run] runs.
type RunMode int

const (
	// RunDefault runs until nothing keeps the loop alive, or it is stopped.
	RunDefault RunMode = C.UV_RUN_DEFAULT
	// RunOnce runs one turn, and may wait for an event. A signal can end the
	// wait early, so repeat it on a condition rather than count on progress.
	RunOnce RunMode = C.UV_RUN_ONCE
	// RunNoWait runs one turn without waiting.
	RunNoWait RunMode = C.UV_RUN_NOWAIT
)

var errRunMode = errors.New("unknown run mode")

// NewLoop wraps uv_loop_init.
func NewLoop() (*Loop, error) { return newLoop(func() {}) }

// newLoop calls onClose once the loop is closed.
func newLoop(onClose func()) (*Loop, error) {
	const op = "uv_loop_init"
	if err := prepareProcess(op); err != nil {
		return nil, err
	}
	native := (*C.uv_loop_t)(C.malloc(C.uv_loop_size()))
	if err := uverr.Err(op, "", Errno(C.gouv_loop_init(native))); err != nil {
		C.free(unsafe.Pointer(native))
		return nil, err
	}
	return register(native, func(leaked bool) {
		if !leaked {
			C.free(unsafe.Pointer(native))
		}
		onClose()
	}), nil
}

// prepareProcess makes the checks and settings that every new loop needs.
func prepareProcess(op string) error {
	if err := core.CheckGoroutineIDs(); err != nil {
		return uverr.Refuse(op, err)
	}
	return uverr.Err(op, "", Errno(C.gouv_prepare_process()))
}

func register(native *C.uv_loop_t, release func(leaked bool)) *Loop {
	loop, id := core.NewLoop(unsafe.Pointer(native), bridge{}, release)
	C.gouv_loop_set_id(native, C.uintptr_t(id))
	return (*Loop)(loop)
}

var defaultLoop struct {
	sync.Mutex
	loop   *Loop
	leaked bool // a Goexit has left libuv's own default loop unusable
}

// DefaultLoop wraps uv_default_loop: it returns the same loop until that is
// closed, and then a new one. Any goroutine may call it.
func DefaultLoop() (loop *Loop, err error) {
	defaultLoop.Lock()
	defer defaultLoop.Unlock()
	if defaultLoop.loop == nil {
		defaultLoop.loop, err = newDefaultLoop()
	}
	return defaultLoop.loop, err
}

func newDefaultLoop() (*Loop, error) {
	const op = "uv_default_loop"
	if defaultLoop.leaked {
		return newLoop(func() { forgetDefaultLoop(true) })
	}
	if err := prepareProcess(op); err != nil {
		return nil, err
	}
	native := C.uv_default_loop()
	if native == nil { // libuv does not say why
		return nil, uverr.Err(op, "", UNKNOWN)
	}
	return register(native, forgetDefaultLoop), nil
}

func forgetDefaultLoop(leaked bool) {
	defaultLoop.Lock()
	defer defaultLoop.Unlock()
	defaultLoop.loop, defaultLoop.leaked = nil, leaked
}

func (l *Loop) core() *core.Loop { return (*core.Loop)(l) }

func (l *Loop) do(op string, fn func(*C.uv_loop_t)) error {
	return l.core().Do(op, func(loop unsafe.Pointer) Errno {
		fn((*C.uv_loop_t)(loop))
		return 0
	})
}

// Run wraps uv_run, and reports whether the loop is still alive. Inside a
// callback of any loop it returns [ErrRunning].
//
// If a callback panics, the loop finishes its turn, and Run then panics with a
// [*PanicError] that holds the original value and stack. The loop can be run
// again or closed.
//
// If a callback calls [runtime.Goexit], as a failed test does, the loop cannot
// go on. Before the goroutine ends, the loop cancels or awaits its requests,
// closes its handles, calls the callbacks that it owes, and closes itself.
// If the Goexit was in a request's callback, libuv may have lost track of other
// requests. One that cannot show its result gets [UNKNOWN], and keeps its buffers.
func (l *Loop) Run(mode RunMode) (alive bool, err error) {
	const op = "uv_run"
	if mode != RunDefault && mode != RunOnce && mode != RunNoWait {
		return false, uverr.Refuse(op, errRunMode)
	}
	if err := l.core().Acquire(op); err != nil {
		return false, err
	}
	defer l.core().Release()
	return l.core().Run(int(mode)), nil
}

// Stop wraps uv_stop: [Loop.Run] returns at the end of the current turn. If
// the loop is not running, the next Run returns at once.
func (l *Loop) Stop() error {
	return l.do("uv_stop", func(loop *C.uv_loop_t) { C.uv_stop(loop) })
}

// Close wraps uv_loop_close. It returns [EBUSY], and leaves the loop usable,
// while a request is in flight or a handle has not finished closing.
func (l *Loop) Close() error { return l.core().Close() }

// Alive wraps uv_loop_alive: it reports whether the loop has a referenced and
// active handle, a closing handle or a request. A closed loop is not alive.
func (l *Loop) Alive() (alive bool) {
	uverr.Must(l.do("uv_loop_alive", func(loop *C.uv_loop_t) {
		l.core().Flush()
		alive = C.uv_loop_alive(loop) != 0
	}))
	return alive
}

// Now wraps uv_now: the loop's clock, in whole milliseconds from an arbitrary
// moment, as last read. It is zero for a closed loop.
func (l *Loop) Now() (now time.Duration) {
	uverr.Must(l.do("uv_now", func(loop *C.uv_loop_t) {
		now = time.Duration(C.uv_now(loop)) * time.Millisecond
	}))
	return now
}

// UpdateTime wraps uv_update_time: it reads the clock again for [Loop.Now].
func (l *Loop) UpdateTime() error {
	return l.do("uv_update_time", func(loop *C.uv_loop_t) { C.uv_update_time(loop) })
}

// Hrtime wraps uv_hrtime: the clock behind [Loop.Now], to the nanosecond.
func Hrtime() time.Duration { return time.Duration(C.uv_hrtime()) }

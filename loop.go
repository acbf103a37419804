package libuv

/*
#cgo noescape gouv_loop_handle_ids
#cgo nocallback gouv_loop_handle_ids
#cgo nocallback uv_loop_alive
#cgo nocallback uv_now
#cgo nocallback uv_update_time
#cgo nocallback uv_hrtime
#include "uv.h"
*/
import "C"

import (
	"errors"
	"time"
	"unsafe"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/registry"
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

// Handle is what every type in package handles can do.
type Handle interface {
	Close(onClose func()) error
	IsActive() bool
	IsClosing() bool
	Ref() error
	Unref() error
	HasRef() bool
	Loop() *Loop
}

// libuv opens a pipe for the whole process along with its first loop, and
// aborts if it cannot. Have that happen while descriptors are plentiful.
func init() {
	if loop, err := NewLoop(); err == nil {
		_ = loop.Close() // an empty loop always closes
	}
}

// NewLoop wraps uv_loop_init.
func NewLoop() (*Loop, error) {
	made := C.gouv_loop_new()
	if err := core.Err("uv_loop_init", "", Errno(made.status)); err != nil {
		return nil, err
	}
	loop, id := core.NewLoop(made.ptr, bridge{})
	C.gouv_loop_set_id((*C.uv_loop_t)(made.ptr), C.uintptr_t(id))
	return (*Loop)(loop), nil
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
func (l *Loop) Run(mode RunMode) (alive bool, err error) {
	const op = "uv_run"
	if mode != RunDefault && mode != RunOnce && mode != RunNoWait {
		return false, core.Refuse(op, errRunMode)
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
	core.Must(l.do("uv_loop_alive", func(loop *C.uv_loop_t) {
		l.core().Flush()
		alive = C.uv_loop_alive(loop) != 0
	}))
	return alive
}

// Now wraps uv_now: the loop's clock, in whole milliseconds from an arbitrary
// moment, as last read. It is zero for a closed loop.
func (l *Loop) Now() (now time.Duration) {
	core.Must(l.do("uv_now", func(loop *C.uv_loop_t) {
		now = time.Duration(C.uv_now(loop)) * time.Millisecond
	}))
	return now
}

// UpdateTime wraps uv_update_time: it reads the clock again for [Loop.Now].
func (l *Loop) UpdateTime() error {
	return l.do("uv_update_time", func(loop *C.uv_loop_t) { C.uv_update_time(loop) })
}

// Walk wraps uv_walk: it calls visit for each handle, closing ones included,
// oldest first. visit may close handles and make new ones, which it will not
// be shown.
func (l *Loop) Walk(visit func(Handle)) error {
	const op = "uv_walk"
	if visit == nil {
		return core.Refuse(op, ErrNilCallback)
	}
	var handles []Handle
	err := l.do(op, func(loop *C.uv_loop_t) {
		ids := make([]C.uintptr_t, l.core().Len())
		count := C.gouv_loop_handle_ids(loop, unsafe.SliceData(ids), C.size_t(len(ids)))
		for _, id := range ids[:count] {
			if object := l.core().Lookup(registry.ID(id)); !object.Internal {
				handles = append(handles, object.Handle.(Handle))
			}
		}
	})
	for _, handle := range handles {
		visit(handle)
	}
	return err
}

// Hrtime wraps uv_hrtime: the clock behind [Loop.Now], to the nanosecond.
func Hrtime() time.Duration { return time.Duration(C.uv_hrtime()) }

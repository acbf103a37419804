package handles

/*
#cgo nocallback uv_idle_stop
#include "uv.h"
*/
import "C"

import (
	"unsafe"

	"github.com/go-libuv/libuv"
)

// Idle is a uv_idle_t. Its callback runs once a turn, before the prepare phase.
// While one is active, the loop polls without waiting.
type Idle struct{ handle }

// NewIdle wraps uv_idle_init.
func NewIdle(loop *libuv.Loop) (*Idle, error) {
	i := new(Idle)
	return opened(i, i.open(loop, "uv_idle_init", libuv.IdleHandle, i, func(loop *C.uv_loop_t, h unsafe.Pointer) C.int {
		return C.uv_idle_init(loop, (*C.uv_idle_t)(h))
	}))
}

func (i *Idle) idle() *C.uv_idle_t { return (*C.uv_idle_t)(i.object.Ptr()) }

// Start wraps uv_idle_start. It does nothing if the handle is active.
func (i *Idle) Start(callback func()) error {
	return i.startWatcher("uv_idle_start", callback, func() C.int {
		return C.uv_idle_start(i.idle(), C.uv_idle_cb(C.gouv_on_idle))
	})
}

// Stop wraps uv_idle_stop.
func (i *Idle) Stop() error {
	return i.do("uv_idle_stop", func() C.int { return C.uv_idle_stop(i.idle()) })
}

// Spin is Start with a callback that does nothing and never leaves C: the
// cheapest way to keep the loop from waiting.
func (i *Idle) Spin() error {
	return i.do("uv_idle_start", func() C.int { return C.uv_idle_start(i.idle(), C.uv_idle_cb(C.gouv_on_spin)) })
}

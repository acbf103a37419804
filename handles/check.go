package handles

/*
#cgo nocallback uv_check_stop
#include "uv.h"
*/
import "C"

import (
	"unsafe"

	"github.com/go-libuv/libuv"
)

// Check is a uv_check_t. Its callback runs once a turn, just after the loop
// has polled for I/O.
type Check struct{ handle }

// NewCheck wraps uv_check_init.
func NewCheck(loop *libuv.Loop) (*Check, error) {
	c := new(Check)
	return opened(c, c.open(loop, "uv_check_init", libuv.CheckHandle, c, func(loop *C.uv_loop_t, h unsafe.Pointer) C.int {
		return C.uv_check_init(loop, (*C.uv_check_t)(h))
	}))
}

func (c *Check) check() *C.uv_check_t { return (*C.uv_check_t)(c.object.Ptr()) }

// Start wraps uv_check_start. It does nothing if the handle is active.
func (c *Check) Start(callback func()) error {
	return c.startWatcher("uv_check_start", callback, func() C.int {
		return C.uv_check_start(c.check(), C.uv_check_cb(C.gouv_on_check))
	})
}

// Stop wraps uv_check_stop.
func (c *Check) Stop() error {
	return c.do("uv_check_stop", func() C.int { return C.uv_check_stop(c.check()) })
}

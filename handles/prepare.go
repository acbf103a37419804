package handles

/*
#cgo nocallback uv_prepare_stop
#include "uv.h"
*/
import "C"

import (
	"unsafe"

	"github.com/go-libuv/libuv"
)

// Prepare is a uv_prepare_t. Its callback runs once a turn, just before the
// loop polls for I/O.
type Prepare struct{ handle }

// NewPrepare wraps uv_prepare_init.
func NewPrepare(loop *libuv.Loop) (*Prepare, error) {
	p := new(Prepare)
	return opened(p, p.open(loop, "uv_prepare_init", libuv.PrepareHandle, p, func(loop *C.uv_loop_t, h unsafe.Pointer) C.int {
		return C.uv_prepare_init(loop, (*C.uv_prepare_t)(h))
	}))
}

func (p *Prepare) prepare() *C.uv_prepare_t { return (*C.uv_prepare_t)(p.object.Ptr()) }

// Start wraps uv_prepare_start. It does nothing if the handle is active.
func (p *Prepare) Start(callback func()) error {
	return p.startWatcher("uv_prepare_start", callback, func() C.int {
		return C.uv_prepare_start(p.prepare(), C.uv_prepare_cb(C.gouv_on_prepare))
	})
}

// Stop wraps uv_prepare_stop.
func (p *Prepare) Stop() error {
	return p.do("uv_prepare_stop", func() C.int { return C.uv_prepare_stop(p.prepare()) })
}

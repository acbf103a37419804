package handles

/*
#cgo nocallback uv_prepare_stop
#include "uv.h"
*/
import "C"

import "github.com/go-libuv/libuv"

// Prepare is a uv_prepare_t. Its callback runs once a turn, just before the
// loop polls for I/O.
type Prepare struct{ handle }

// NewPrepare wraps uv_prepare_init.
func NewPrepare(loop *libuv.Loop) (*Prepare, error) {
	p := new(Prepare)
	return opened(p, p.open(loop, "uv_prepare_init", C.UV_PREPARE, p))
}

// Start wraps uv_prepare_start. It does nothing if the handle is active.
func (p *Prepare) Start(callback func()) error { return p.startWatcher("uv_prepare_start", callback) }

// Stop wraps uv_prepare_stop.
func (p *Prepare) Stop() error {
	return p.do("uv_prepare_stop", func() C.int { return C.uv_prepare_stop((*C.uv_prepare_t)(p.object.Ptr())) })
}

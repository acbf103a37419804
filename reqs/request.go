package reqs

/*
#cgo CPPFLAGS: -I${SRCDIR}/..
#cgo pkg-config: libuv
#include "uv.h"
*/
import "C"

import (
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/registry"
)

// request is embedded in every request that runs on the pool.
type request struct {
	object core.Object
}

// submit creates the C request, and has complete called with its status.
func (r *request) submit(
	loop *libuv.Loop, op string,
	start func(loop *C.uv_loop_t, id C.uintptr_t) C.gouv_new_t,
	complete func(core.Event),
) error {
	if err := startPool(op); err != nil {
		return err
	}
	r.object.Fire = complete
	return r.object.Open((*core.Loop)(loop), op, func(loop unsafe.Pointer, id registry.ID) (unsafe.Pointer, libuv.Errno) {
		made := start((*C.uv_loop_t)(loop), C.uintptr_t(id))
		return made.ptr, libuv.Errno(made.status)
	})
}

// Cancel wraps uv_cancel. If the request is still queued, its callback will get
// [libuv.ECANCELED]. If it is running, over or already cancelled, Cancel
// returns [libuv.EBUSY].
func (r *request) Cancel() error { return r.object.Cancel() }

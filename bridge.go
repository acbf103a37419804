package libuv

/*
#cgo CPPFLAGS: -I${SRCDIR}
#cgo pkg-config: libuv
#include "uv.h"
*/
import "C"

import (
	"runtime/cgo"
	"unsafe"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/registry"
)

//export gouvDispatch
func gouvDispatch(loop, object C.uintptr_t, status C.ssize_t, last C.int) {
	core.Dispatch(uintptr(loop), registry.ID(object), core.Event{Status: Errno(status), Last: last != 0})
}

//export gouvRunJob
func gouvRunJob(job C.uintptr_t) {
	cgo.Handle(job).Value().(func())()
}

// bridge implements [core.Bridge].
type bridge struct{}

func (bridge) AwaitRequest(request unsafe.Pointer) Errno {
	return Errno(C.gouv_req_await((*C.uv_req_t)(request)))
}

func (bridge) FreeRequest(request unsafe.Pointer) { C.gouv_req_free((*C.uv_req_t)(request)) }

func (bridge) DiscardLoop(loop unsafe.Pointer) { C.gouv_loop_discard((*C.uv_loop_t)(loop)) }

package libuv

/*
#cgo windows LDFLAGS: -lws2_32
#include "uv.h"
*/
import "C"

import (
	"unsafe"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/registry"
)

func init() { C.gouv_start() }

//export gouvDispatch
func gouvDispatch(loop, object C.uintptr_t, status C.ssize_t, detail C.int, data, extra unsafe.Pointer) {
	core.Dispatch(uintptr(loop), registry.ID(object), core.Event{
		Status: Errno(status), Detail: int(detail), Data: data, Extra: extra,
	})
}

//export gouvFinish
func gouvFinish(loop, object C.uintptr_t, status C.ssize_t) (free C.int) {
	if core.Finish(uintptr(loop), registry.ID(object), Errno(status)) {
		return 1
	}
	return 0
}

//export gouvRunJob
func gouvRunJob(job unsafe.Pointer) { (*(*func())(job))() }

// bridge implements [core.Bridge].
type bridge struct{}

func (bridge) AwaitRequest(request unsafe.Pointer) Errno {
	return Errno(C.gouv_req_await((*C.uv_req_t)(request)))
}

func (bridge) FreeRequest(request unsafe.Pointer) { C.gouv_req_free((*C.uv_req_t)(request)) }

func (bridge) Quiet(loop unsafe.Pointer) bool { return C.gouv_loop_quiet((*C.uv_loop_t)(loop)) != 0 }

func (bridge) DiscardLoop(loop unsafe.Pointer) Errno {
	return Errno(C.gouv_loop_discard((*C.uv_loop_t)(loop)))
}

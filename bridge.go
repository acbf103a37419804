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

func (bridge) PeekRequest(request unsafe.Pointer) (status Errno, over bool) {
	var result C.ssize_t
	over = C.gouv_req_peek((*C.uv_req_t)(request), &result) != 0
	return Errno(result), over
}

func (bridge) FreeRequest(request unsafe.Pointer) { C.gouv_req_free((*C.uv_req_t)(request)) }

func (bridge) IOUringIsAllowed() bool { return C.gouv_io_uring_is_allowed() != 0 }

func (bridge) ForgetStack() { C.gouv_forget_stack() }

package native

// #include "uv.h"
import "C"

import (
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/registry"
)

// A ticker is a hidden timer that fires every millisecond, and does not keep its loop
// alive. Package handles has the full timer, but imports this one.
type ticker struct {
	object  core.Object
	ticking bool
}

func (t *ticker) open(loop *core.Loop, tick func()) error {
	t.object = core.Object{Handle: t, Last: t, Fire: func(core.Event) { tick() }, Hidden: true, Internal: true}
	return t.object.Open(loop, "uv_timer_init", func(loop unsafe.Pointer, id registry.ID) (unsafe.Pointer, libuv.Errno) {
		handle := C.gouv_handle_new(C.UV_TIMER, C.uintptr_t(id))
		if handle == nil {
			return nil, libuv.ENOMEM
		}
		C.uv_timer_init((*C.uv_loop_t)(loop), (*C.uv_timer_t)(unsafe.Pointer(handle)))
		C.uv_unref(handle)
		return unsafe.Pointer(handle), 0
	})
}

func (t *ticker) isOpen() bool { return t.object.Ptr() != nil }

func (t *ticker) start() {
	if !t.ticking {
		t.ticking = true
		C.uv_timer_start((*C.uv_timer_t)(t.object.Ptr()), C.uv_timer_cb(C.gouv_on_timer), 1, 1)
	}
}

func (t *ticker) stop() {
	t.ticking = false
	C.uv_timer_stop((*C.uv_timer_t)(t.object.Ptr()))
}

// Close is for the end of the loop.
func (t *ticker) Close(func()) error {
	return t.object.End("uv_close", func() libuv.Errno {
		C.uv_close((*C.uv_handle_t)(t.object.Ptr()), C.uv_close_cb(C.gouv_on_close))
		return 0
	})
}

func (*ticker) Finish(libuv.Errno) {}

package handles

/*
#cgo CPPFLAGS: -I${SRCDIR}/..
#cgo pkg-config: libuv
#cgo nocallback gouv_handle_new
#cgo nocallback gouv_handle_close
#cgo nocallback uv_is_active
#cgo nocallback uv_ref
#cgo nocallback uv_unref
#cgo nocallback uv_has_ref
#include "uv.h"
*/
import "C"

import (
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/registry"
)

// handle is embedded in every handle type, as uv_handle_t is in C.
type handle struct {
	object   core.Object
	callback func()
	onClose  func()
}

// beforeCloser is a handle type that has Go state to put away before uv_close.
type beforeCloser interface{ beforeClose() }

// open creates the C handle. self is the value that embeds h.
func (h *handle) open(loop *libuv.Loop, op string, kind C.uv_handle_type, self libuv.Handle) error {
	h.object.Handle, h.object.Fire = self, h.fire
	return h.object.Open((*core.Loop)(loop), op, construct(kind))
}

func construct(kind C.uv_handle_type) core.Constructor {
	return func(loop unsafe.Pointer, id registry.ID) (unsafe.Pointer, libuv.Errno) {
		made := C.gouv_handle_new((*C.uv_loop_t)(loop), kind, C.uintptr_t(id))
		return made.ptr, libuv.Errno(made.status)
	}
}

// opened returns the result of a constructor.
func opened[H libuv.Handle](h H, err error) (H, error) {
	if err != nil {
		var none H
		return none, err
	}
	return h, nil
}

func (h *handle) fire(event core.Event) {
	if !event.Last {
		h.callback()
		return
	}
	onClose := h.onClose
	h.callback, h.onClose = nil, nil
	if onClose != nil {
		onClose()
	}
}

func (h *handle) native() *C.uv_handle_t { return (*C.uv_handle_t)(h.object.Ptr()) }

// do makes a C call on an open handle.
func (h *handle) do(op string, call func() C.int) error {
	return h.object.Do(op, func() libuv.Errno { return libuv.Errno(call()) })
}

// ask makes a C call that cannot fail, unless the handle is gone.
func (h *handle) ask(op string, call func()) {
	core.Must(h.object.Inspect(op, func() libuv.Errno {
		call()
		return 0
	}))
}

// Close wraps uv_close. The handle stops at once. onClose, which may be nil,
// runs in the loop's next close phase. A second Close returns
// [libuv.ErrClosed], and its onClose never runs.
func (h *handle) Close(onClose func()) error {
	return h.object.End("uv_close", func() libuv.Errno {
		if self, ok := h.object.Handle.(beforeCloser); ok {
			self.beforeClose()
		}
		h.onClose = onClose
		C.gouv_handle_close(h.native())
		return 0
	})
}

// IsClosing is uv_is_closing: it reports whether Close has been called.
func (h *handle) IsClosing() bool {
	return !core.Must(h.do("uv_is_closing", func() C.int { return 0 }))
}

// IsActive wraps uv_is_active: it reports whether the handle is started.
func (h *handle) IsActive() (active bool) {
	h.ask("uv_is_active", func() { active = C.uv_is_active(h.native()) != 0 })
	return active
}

// Ref wraps uv_ref: while active, the handle keeps its loop alive. A new
// handle is referenced.
func (h *handle) Ref() error {
	return h.do("uv_ref", func() C.int { C.uv_ref(h.native()); return 0 })
}

// Unref wraps uv_unref: the handle no longer keeps its loop alive.
func (h *handle) Unref() error {
	return h.do("uv_unref", func() C.int { C.uv_unref(h.native()); return 0 })
}

// HasRef wraps uv_has_ref: it reports whether the handle is referenced.
func (h *handle) HasRef() (referenced bool) {
	h.ask("uv_has_ref", func() { referenced = C.uv_has_ref(h.native()) != 0 })
	return referenced
}

// Loop returns the handle's loop. Any goroutine may call it.
func (h *handle) Loop() *libuv.Loop { return (*libuv.Loop)(h.object.Loop()) }

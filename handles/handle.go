package handles

/*
#cgo nocallback gouv_handle_new
#cgo nocallback uv_close
#cgo nocallback uv_is_closing
#cgo nocallback uv_is_active
#cgo nocallback uv_ref
#cgo nocallback uv_unref
#cgo nocallback uv_has_ref
#include <stdlib.h>
#include "uv.h"
*/
import "C"

import (
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/registry"
	"github.com/go-libuv/libuv/internal/uverr"
)

// handle is embedded in every handle type, as uv_handle_t is in C.
type handle struct {
	object   core.Object
	self     wrapper
	kind     libuv.HandleType
	callback func() // for the types whose events carry nothing
	onClose  func()

	allocating bool // from the allocation callback until the read callback
}

// A wrapper is one of the exported handle types. handle has defaults for its unexported
// methods.
type wrapper interface {
	libuv.Handle
	event(core.Event)
	// These two surround uv_close.
	beforeClose()
	afterClose()
	// afterRef follows Ref and Unref.
	afterRef()
}

func (h *handle) event(core.Event) { h.callback() }
func (*handle) beforeClose()       {}
func (*handle) afterClose()        {}
func (*handle) afterRef()          {}

// open allocates the C handle and calls init on it. self is the value that
// embeds h.
func (h *handle) open(
	loop *libuv.Loop, op string, kind libuv.HandleType, self wrapper,
	init func(loop *C.uv_loop_t, handle unsafe.Pointer) C.int,
) error {
	h.self, h.kind = self, kind
	h.object.Handle, h.object.Fire, h.object.Last = self, self.event, (*closeCallback)(h)
	return h.object.Open((*core.Loop)(loop), op, func(loop unsafe.Pointer, id registry.ID) (unsafe.Pointer, libuv.Errno) {
		ptr := unsafe.Pointer(C.gouv_handle_new(C.uv_handle_type(kind), C.uintptr_t(id)))
		if ptr == nil {
			return nil, libuv.ENOMEM
		}
		status := init((*C.uv_loop_t)(loop), ptr)
		if status < 0 {
			C.free(ptr)
		}
		return ptr, libuv.Errno(status)
	})
}

// opened returns h, or nil if its constructor failed.
func opened[H libuv.Handle](h H, err error) (H, error) {
	if err != nil {
		var none H
		return none, err
	}
	return h, nil
}

// hide makes h the binding's own: users neither see it nor hear of its callbacks.
func (h *handle) hide() { h.object.Hidden, h.object.Internal = true, true }

// closeCallback keeps Finish out of the handle types' own methods.
type closeCallback handle

func (h *closeCallback) Finish(libuv.Errno) {
	onClose := h.onClose
	h.callback, h.onClose = nil, nil
	if onClose != nil {
		onClose()
	}
}

func (h *handle) native() *C.uv_handle_t { return (*C.uv_handle_t)(h.object.Ptr()) }

// do makes a C call on an open handle.
func (h *handle) do(op string, call func() C.int) error {
	if err := h.object.Enter(op); err != nil {
		return h.closingResult(op, err)
	}
	defer h.object.Loop().Leave()
	return uverr.Err(op, "", libuv.Errno(call()))
}

// inspect makes a C call that cannot fail, on an open or closing handle. Once the handle is
// closed, it does nothing.
func (h *handle) inspect(op string, call func()) {
	uverr.Must(h.object.Inspect(op, func() libuv.Errno {
		call()
		return 0
	}))
}

// Close wraps uv_close. The handle stops at once. onClose, which may be nil,
// runs in the loop's next close phase. A second Close returns
// [libuv.ErrClosed], and its onClose never runs.
func (h *handle) Close(onClose func()) error {
	return h.close("uv_close", onClose, func(cb C.uv_close_cb) C.int {
		h.self.beforeClose()
		C.uv_close(h.native(), cb)
		return 0
	})
}

// close is the one way to close a handle.
func (h *handle) close(op string, onClose func(), call func(C.uv_close_cb) C.int) error {
	err := h.object.End(op, func() libuv.Errno {
		if h.aboutToRead() {
			return libuv.EBUSY
		}
		status := call(C.uv_close_cb(C.gouv_on_close))
		if status == 0 {
			h.onClose = onClose
			h.self.afterClose()
		}
		return libuv.Errno(status)
	})
	return h.closingResult(op, err)
}

// IsClosing wraps uv_is_closing: it reports whether Close has been called.
func (h *handle) IsClosing() bool {
	closing := true
	h.inspect("uv_is_closing", func() { closing = C.uv_is_closing(h.native()) != 0 })
	return closing
}

// IsActive wraps uv_is_active: it reports whether the handle is started.
func (h *handle) IsActive() (active bool) {
	h.inspect("uv_is_active", func() { active = C.uv_is_active(h.native()) != 0 })
	return active
}

// Ref wraps uv_ref: while active, the handle keeps its loop alive. A new
// handle is referenced.
func (h *handle) Ref() error {
	return h.setRef("uv_ref", func() { C.uv_ref(h.native()) })
}

// Unref wraps uv_unref: the handle no longer keeps its loop alive.
func (h *handle) Unref() error {
	return h.setRef("uv_unref", func() { C.uv_unref(h.native()) })
}

func (h *handle) setRef(op string, call func()) error {
	return h.closingResult(op, h.object.Inspect(op, func() libuv.Errno {
		call()
		h.self.afterRef()
		return 0
	}))
}

// HasRef wraps uv_has_ref: it reports whether the handle is referenced.
func (h *handle) HasRef() (referenced bool) {
	h.inspect("uv_has_ref", func() { referenced = C.uv_has_ref(h.native()) != 0 })
	return referenced
}

// Loop returns the handle's loop. Any goroutine may call it.
func (h *handle) Loop() *libuv.Loop { return (*libuv.Loop)(h.object.Loop()) }

// Type returns the handle's type. Any goroutine may call it.
func (h *handle) Type() libuv.HandleType { return h.kind }

// text makes a C call that fills a buffer.
func (h *handle) text(op string, read func(buffer *C.char, size *C.size_t) C.int) (text string, err error) {
	err = h.do(op, func() C.int {
		var status libuv.Errno
		text, status = native.ReadText(func(buffer, size unsafe.Pointer) libuv.Errno {
			return libuv.Errno(read((*C.char)(buffer), (*C.size_t)(size)))
		})
		return C.int(status)
	})
	return text, err
}

// doWithText is do for a C call that takes a path, which it must not keep.
func (h *handle) doWithText(op, text string, call func(*C.char) C.int) error {
	return native.WithText(op, text, func(text unsafe.Pointer) error {
		return h.do(op, func() C.int { return call((*C.char)(text)) })
	})
}

func flag(set bool) C.int {
	if set {
		return 1
	}
	return 0
}

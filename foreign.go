package libuv

// #include "uv.h"
import "C"

import (
	"unsafe"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/registry"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Pointer returns the uv_loop_t*, for C code that puts handles and requests of its own on
// the loop. It is valid until the loop is closed, and nil afterwards. That code must be
// linked to the same libuv, and follow these rules:
//
//   - It uses the loop only where Go may: in its callbacks while it runs. From other
//     threads it calls only uv_async_send.
//   - It neither runs nor closes the loop, and leaves the loop's data field alone.
//   - It leaves alone the handles that it did not make, even if uv_walk shows them.
//   - Where one of its callbacks enters Go, the Go function uses [Loop.Callback].
//
// [Loop.Close] returns [EBUSY] until C has closed its handles. After its clean-ups, a loop of
// package uv closes the streams and UDP handles that are left, so a request's callback must
// ask uv_is_closing before it closes one of those. It stops the other handles, waits for C's
// requests, and then closes the rest. None of that has a close callback.
//
// A uv_signal_t of C's hears only SIGCHLD, and the signals that a handle of Go's watches too.
func (l *Loop) Pointer() (loop unsafe.Pointer) {
	uverr.Must(l.do("Pointer", func(native *C.uv_loop_t) {
		loop = unsafe.Pointer(native)
		if l.core().Host() != nil {
			core.Shared[catchUp](l.core()).start(l.core())
		}
	}))
	return loop
}

// Callback runs fn as one of the loop's own callbacks, like Node's MakeCallback. It is for a
// Go function that is called by a C callback on this loop. A panic in fn goes where that of
// any callback does, and not through C. On a loop of package uv, ticks and microtasks follow.
//
// If Go has called the C code, from a callback or between runs, Callback only calls fn. Such
// an fn must not start a task or await: Go cannot switch coroutines inside two levels of C.
func (l *Loop) Callback(fn func()) error {
	const op = "Callback"
	if fn == nil {
		return uverr.Refuse(op, ErrNilCallback)
	}
	if err := l.do(op, func(*C.uv_loop_t) {}); err != nil {
		return err
	}
	l.core().CallFromC(fn)
	return nil
}

// catchUp is a prepare handle that runs the ticks, and arms the timers, which C's callbacks
// have scheduled without [Loop.Callback]. A loop of package uv would otherwise sleep on them.
type catchUp struct{ object core.Object }

func (c *catchUp) start(loop *core.Loop) {
	if c.object.Handle != nil {
		return
	}
	c.object = core.Object{Handle: c, Last: c, Hidden: true, Internal: true, Fire: func(core.Event) { loop.CatchUp() }}
	// It is refused only by a loop that is ending.
	_ = c.object.Open(loop, "uv_prepare_init", func(loop unsafe.Pointer, id registry.ID) (unsafe.Pointer, Errno) {
		handle := C.gouv_handle_new(C.UV_PREPARE, C.uintptr_t(id))
		if handle == nil {
			return nil, ENOMEM
		}
		prepare := (*C.uv_prepare_t)(unsafe.Pointer(handle))
		C.uv_prepare_init((*C.uv_loop_t)(loop), prepare)
		C.uv_prepare_start(prepare, C.uv_prepare_cb(C.gouv_on_prepare))
		C.uv_unref(handle)
		return unsafe.Pointer(handle), 0
	})
}

func (c *catchUp) Close(func()) error {
	return c.object.End("uv_close", func() Errno {
		C.uv_close((*C.uv_handle_t)(c.object.Ptr()), C.uv_close_cb(C.gouv_on_close))
		return 0
	})
}

func (*catchUp) Finish(Errno) {}

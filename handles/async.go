package handles

/*
#cgo nocallback uv_async_send
#include "uv.h"
*/
import "C"

import (
	"sync"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Async is a uv_async_t: the way to wake a loop from another goroutine. It is
// active until closed.
type Async struct {
	handle

	mu     sync.RWMutex // keeps Close from freeing the handle under a Send
	target *Async       // itself while open
}

// NewAsync wraps uv_async_init. callback runs in the poll phase after a Send. With
// a nil one, a Send only wakes the loop.
func NewAsync(loop *libuv.Loop, callback func()) (*Async, error) {
	if callback == nil {
		callback = func() {}
	}
	a := new(Async)
	a.callback, a.target = callback, a
	return opened(a, a.open(loop, "uv_async_init", libuv.AsyncHandle, a, func(loop *C.uv_loop_t, h unsafe.Pointer) C.int {
		return C.uv_async_init(loop, (*C.uv_async_t)(h), C.uv_async_cb(C.gouv_on_async))
	}))
}

// Send wraps uv_async_send. Any goroutine may call it. Sends are merged: the
// callback runs at least once after each, unless the handle is closed first.
func (a *Async) Send() error {
	const op = "uv_async_send"
	a.mu.RLock()
	defer a.mu.RUnlock()
	if a.target != a {
		return uverr.Refuse(op, libuv.ErrClosed)
	}
	return uverr.Err(op, "", libuv.Errno(C.uv_async_send((*C.uv_async_t)(a.object.Ptr()))))
}

func (a *Async) beforeClose() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.target = nil
}

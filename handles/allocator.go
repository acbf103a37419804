package handles

// #include "uv.h"
import "C"

import (
	"runtime"
	"unsafe"

	"github.com/go-libuv/libuv/internal/core"
)

// An allocator holds the caller's allocation callback, and the buffer from it that libuv is
// reading into.
type allocator struct {
	allocate func(suggested int) []byte
	buffer   []byte // from the allocation until it is taken back
	pinner   runtime.Pinner
}

// holds reports whether p points into the buffer.
func (a *allocator) holds(p unsafe.Pointer) bool {
	return uintptr(p)-uintptr(unsafe.Pointer(unsafe.SliceData(a.buffer))) < uintptr(len(a.buffer))
}

// provideBuffer answers libuv's allocation callback. It provides none if the buffer has fewer
// bytes than least, or if allocate panics, and then libuv reports ENOBUFS.
func (h *handle) provideBuffer(a *allocator, event core.Event, least int) {
	h.takeBuffer(a)
	h.allocating = true
	a.buffer = a.allocate(int(event.Status))
	if len(a.buffer) >= least {
		a.pinner.Pin(&a.buffer[0])
		data, size := bytesOf(a.buffer)
		provided := (*C.uv_buf_t)(event.Data)
		provided.base, provided.len = data, C.gouv_length(size) //nolint:unconvert // narrower on Windows
	}
}

// aboutToRead reports whether libuv has asked for a buffer that it has yet to use. It crashes
// if reading stops meanwhile. After a Goexit, no read follows.
func (h *handle) aboutToRead() bool { return h.allocating && !h.object.Loop().Abandoned() }

// takeBuffer returns the buffer that libuv has finished with, if there is one.
func (h *handle) takeBuffer(a *allocator) []byte {
	buffer := a.buffer
	h.allocating, a.buffer = false, nil
	a.pinner.Unpin()
	return buffer
}

package handles

// #include "uv.h"
import "C"

import (
	"runtime"

	"github.com/go-libuv/libuv/internal/core"
)

// A lender gets a buffer from the caller before each read, and lends it to libuv.
type lender struct {
	allocate func(suggested int) []byte
	buffer   []byte // from the allocation until it is taken back
	pinner   runtime.Pinner
}

// lend answers libuv's allocation callback. It lends nothing if the buffer has fewer bytes
// than least, or if allocate panics, and then libuv reports ENOBUFS.
func (h *handle) lend(l *lender, event core.Event, least int) {
	h.takeBack(l)
	h.allocating = true
	returned := false
	defer func() {
		if returned {
			return
		}
		if value := recover(); value != nil {
			panic(value)
		}
		h.allocating = false // after a Goexit no read follows, and the handle must close
	}()
	l.buffer = l.allocate(int(event.Status))
	returned = true
	if len(l.buffer) >= least {
		l.pinner.Pin(&l.buffer[0])
		data, size := bytesOf(l.buffer)
		lent := (*C.uv_buf_t)(event.Data)
		lent.base, lent.len = data, C.gouv_length(size) //nolint:unconvert // narrower on Windows
	}
}

// takeBack returns the buffer that libuv has finished with, if there is one.
func (h *handle) takeBack(l *lender) []byte {
	buffer := l.buffer
	h.allocating, l.buffer = false, nil
	l.pinner.Unpin()
	return buffer
}

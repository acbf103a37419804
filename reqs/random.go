package reqs

// #include "uv.h"
import "C"

import (
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Random is a uv_random_t.
type Random struct{ request }

// ReadRandom wraps uv_random: it fills p, of at most 1 GiB, from the system's
// secure generator. p belongs to the request until done is called.
func ReadRandom(loop *libuv.Loop, p []byte, done func(error)) (*Random, error) {
	const op = "uv_random"
	switch {
	case done == nil:
		return nil, uverr.Refuse(op, libuv.ErrNilCallback)
	case len(p) > native.MaxBuffer:
		return nil, uverr.Err(op, "", libuv.E2BIG)
	}
	r := new(Random)
	return submitted(r, r.submit(loop, op, &native.Payload{Kind: C.UV_RANDOM, Buffers: [][]byte{p}, Filled: true},
		func(m native.Memory) libuv.Errno {
			buffer := (*C.uv_buf_t)(m.Buffers)
			return libuv.Errno(C.uv_random((*C.uv_loop_t)(m.Loop), (*C.uv_random_t)(m.Request),
				unsafe.Pointer(buffer.base), C.size_t(buffer.len), 0, C.uv_random_cb(C.gouv_after_random))) //nolint:unconvert // narrower on Windows
		},
		native.CompletionFunc(func(status libuv.Errno) { done(uverr.Err(op, "", status)) })))
}

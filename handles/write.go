package handles

/*
#cgo noescape gouv_try_write
#cgo nocallback gouv_try_write
#cgo nocallback uv_write
#cgo nocallback uv_stream_get_write_queue_size
#include "uv.h"
*/
import "C"

import (
	"cmp"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/reqs"
)

// submit starts a request on an open handle.
func (h *handle) submit(
	op string, payload *native.Payload, start func(native.Memory) C.int, done func(libuv.Errno),
) (*native.Request, error) {
	r := new(native.Request)
	var err error
	refusal := h.do(op, func() C.int {
		err = r.Submit(h.Loop(), op, payload, func(_ unsafe.Pointer, m native.Memory) libuv.Errno {
			return libuv.Errno(start(m))
		}, done)
		return 0
	})
	if err = cmp.Or(refusal, err); err != nil {
		return nil, err
	}
	return r, nil
}

// send starts a write or a shutdown. done may be nil.
func (s *stream) send(op string, payload *native.Payload, start func(native.Memory) C.int, done func(error)) (*native.Request, error) {
	return s.submit(op, payload,
		func(m native.Memory) C.int {
			status := s.carry(func() C.int { return start(m) })
			s.requests += int32(flag(status == 0))
			return status
		},
		func(status libuv.Errno) {
			if s.requests--; done != nil {
				done(core.Err(op, "", status))
			}
		})
}

// Write wraps uv_write. Writes go out in order, and p must not change until done
// is called. done may be nil. If the stream is closed first, it gets
// [libuv.ECANCELED].
func (s *stream) Write(p []byte, done func(error)) (*reqs.Write, error) {
	return s.Writev([][]byte{p}, done)
}

// Writev is Write for several buffers, any of which may be empty.
func (s *stream) Writev(buffers [][]byte, done func(error)) (*reqs.Write, error) {
	r, err := s.send("uv_write", &native.Payload{Kind: C.UV_WRITE, Buffers: buffers}, func(m native.Memory) C.int {
		if s.writesBlock && C.uv_stream_get_write_queue_size(s.uvStream()) > 0 {
			return C.UV_EBUSY
		}
		return C.uv_write((*C.uv_write_t)(m.Request), s.uvStream(),
			(*C.uv_buf_t)(m.Buffers), C.uint(m.Count), C.uv_write_cb(C.gouv_after_write))
	}, done)
	return (*reqs.Write)(r), err
}

// TryWrite wraps uv_try_write: it writes what the stream takes at once, and
// returns how much that was. If that is nothing, or writes are queued, the error
// is [libuv.EAGAIN].
func (s *stream) TryWrite(buffers ...[]byte) (int, error) {
	return s.count("uv_try_write", func() C.int {
		return s.carry(func() C.int {
			if len(buffers) == 1 {
				data, size := bytesOf(buffers[0])
				return C.gouv_try_write(s.uvStream(), data, size, nil)
			}
			return withBuffers(buffers, func(bufs *C.uv_buf_t, count C.uint) C.int { return C.uv_try_write(s.uvStream(), bufs, count) })
		})
	})
}

// count is do for a C call that returns a count.
func (h *handle) count(op string, call func() C.int) (int, error) {
	var result C.int
	err := h.do(op, func() C.int { result = call(); return result })
	return int(max(result, 0)), err
}

// bytesOf is for a call that takes what it can of p, and does not keep it.
func bytesOf(p []byte) (*C.char, C.size_t) {
	return (*C.char)(unsafe.Pointer(unsafe.SliceData(p))), C.size_t(min(len(p), native.MaxBuffer))
}

func withBuffers(buffers [][]byte, call func(*C.uv_buf_t, C.uint) C.int) C.int {
	payload := native.Payload{Kind: C.UV_REQ, Buffers: buffers}
	return C.int(payload.With(func(m native.Memory) libuv.Errno {
		return libuv.Errno(call((*C.uv_buf_t)(m.Buffers), C.uint(m.Count)))
	}))
}

// WriteQueueSize wraps uv_stream_get_write_queue_size: the bytes that wait to be
// written. Nothing limits it but the writer.
func (s *stream) WriteQueueSize() (bytes int) {
	s.ask("uv_stream_get_write_queue_size", func() { bytes = int(C.uv_stream_get_write_queue_size(s.uvStream())) })
	return bytes
}

// Shutdown wraps uv_shutdown: it closes the writing side once the queued writes
// are out. done may be nil. While the stream is connecting, the error is
// [libuv.ENOTCONN].
func (s *stream) Shutdown(done func(error)) (*reqs.Shutdown, error) {
	r, err := s.send("uv_shutdown", &native.Payload{Kind: C.UV_SHUTDOWN}, func(m native.Memory) C.int {
		if s.connecting {
			return C.UV_ENOTCONN
		}
		return C.uv_shutdown((*C.uv_shutdown_t)(m.Request), s.uvStream(), C.uv_shutdown_cb(C.gouv_after_shutdown))
	}, done)
	return (*reqs.Shutdown)(r), err
}

func (s *stream) connect(op, address string, payload *native.Payload, start func(*C.uv_connect_t, native.Memory) C.int, done func(error)) (*reqs.Connect, error) {
	if done == nil {
		return nil, core.Refuse(op, libuv.ErrNilCallback)
	}
	payload.Kind = C.UV_CONNECT
	r, err := s.submit(op, payload,
		func(m native.Memory) C.int {
			switch {
			case s.connecting:
				return C.UV_EALREADY
			case s.onConnection != nil:
				return C.UV_EINVAL
			case s.requests > 0:
				return C.UV_EBUSY
			}
			status := s.carry(func() C.int { return start((*C.uv_connect_t)(m.Request), m) })
			s.connecting = status == 0
			return status
		},
		func(status libuv.Errno) {
			s.connecting = false
			done(core.Err(op, address, status))
		})
	return (*reqs.Connect)(r), core.At(err, address)
}

package handles

/*
#cgo noescape try_write
#cgo nocallback try_write
#cgo nocallback queue_write
#cgo nocallback uv_stream_get_write_queue_size
#include "uv_handles.h"

// These take C's memory as numbers, which spares each write cgo's search for Go pointers.

static int try_write(uintptr_t stream, char* data, size_t size) {
  return gouv_try_write((uv_stream_t*)stream, data, size, NULL);
}

static int queue_write(uintptr_t req, uintptr_t stream, uintptr_t buffers, unsigned count) {
  return uv_write((uv_write_t*)req, (uv_stream_t*)stream, (uv_buf_t*)buffers, count, gouv_after_write);
}
*/
import "C"

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/reqs"
)

// noteWrite is noteUse for a write or a shutdown.
func (s *stream) noteWrite(status C.int) C.int {
	s.written = s.written || status == 0
	return s.noteUse(status)
}

// Write wraps uv_write. Writes go out in order, and p must not change until done
// is called. done may be nil. If the stream is closed first, it gets
// [libuv.ECANCELED].
func (s *stream) Write(p []byte, done func(error)) (*reqs.Write, error) {
	return s.Writev([][]byte{p}, done)
}

// Writev is Write for several buffers, any of which may be empty. With no buffer at
// all, the error is [libuv.EINVAL].
func (s *stream) Writev(buffers [][]byte, done func(error)) (*reqs.Write, error) {
	r, m, err := s.prepare("uv_write", &native.Payload{Kind: C.UV_WRITE, Buffers: buffers}, done)
	var status C.int
	switch {
	case err != nil:
		return nil, err
	case len(buffers) == 0:
		status = C.UV_EINVAL
	case s.listening():
		status = C.UV_EPIPE
	case s.unpollable:
		status = s.noteWrite(s.writeAtOnce(r, m, buffers))
	case s.writesBlock && C.uv_stream_get_write_queue_size(s.uvStream()) > 0:
		status = C.UV_EBUSY
	default:
		status = s.noteWrite(C.queue_write(addressOf(m.Request), addressOf(s.object.Ptr()), addressOf(m.Buffers), C.uint(m.Count)))
	}
	ticket, err := r.started(status)
	return (*reqs.Write)(ticket), err
}

// writeAtOnce writes to a file that libuv must never wait for, as it would after a short
// or a failed write. The request then only carries the result.
func (s *stream) writeAtOnce(r *socketRequest, m *native.Memory, buffers [][]byte) C.int {
	failure := s.writeAll(slices.Clone(buffers))
	r.translate = func(status libuv.Errno) libuv.Errno { return cmp.Or(failure, status) }
	return s.writeNothing(m)
}

func (s *stream) writeAll(rest [][]byte) libuv.Errno {
	for len(rest) > 0 {
		written := int(s.tryWritev(rest))
		if written < 0 {
			return libuv.Errno(written)
		}
		stalled := written == 0
		for len(rest) > 0 && written >= len(rest[0]) {
			written, rest = written-len(rest[0]), rest[1:]
		}
		if len(rest) > 0 {
			if stalled {
				return libuv.EIO
			}
			rest[0] = rest[0][written:]
		}
	}
	return 0
}

// writeNothing starts a write that completes in the next pending phase, with no waiting.
func (s *stream) writeNothing(m *native.Memory) C.int {
	(*C.uv_buf_t)(m.Buffers).len = 0
	return C.queue_write(addressOf(m.Request), addressOf(s.object.Ptr()), addressOf(m.Buffers), 1)
}

// TryWrite wraps uv_try_write: it writes what the stream takes at once, and
// returns how much that was. If that is nothing, or writes are queued, the error
// is [libuv.EAGAIN].
func (s *stream) TryWrite(buffers ...[]byte) (int, error) {
	const op = "uv_try_write"
	if err := s.object.Enter(op); err != nil {
		return 0, s.closingResult(op, err)
	}
	defer s.object.Loop().Leave()
	var status C.int
	switch {
	case len(buffers) == 0:
		status = C.UV_EINVAL
	case s.listening():
		status = C.UV_EPIPE
	case len(buffers) == 1:
		data, size := bytesOf(buffers[0])
		status = C.try_write(addressOf(s.object.Ptr()), data, size)
	default:
		status = s.tryWritev(buffers)
	}
	return int(max(s.noteUse(status), 0)), uverr.Err(op, "", libuv.Errno(status))
}

// addressOf returns a pointer to C's memory as a number.
func addressOf(inC unsafe.Pointer) C.uintptr_t { return C.uintptr_t(uintptr(inC)) }

// bytesOf returns p, cut to the largest uv_buf_t, for a call that does not keep it.
func bytesOf(p []byte) (*C.char, C.size_t) {
	return (*C.char)(unsafe.Pointer(unsafe.SliceData(p))), C.size_t(min(len(p), native.MaxBuffer))
}

func (s *stream) tryWritev(buffers [][]byte) C.int {
	payload := native.Payload{Kind: C.UV_REQ, Buffers: buffers}
	return C.int(payload.With(func(m native.Memory) libuv.Errno {
		return libuv.Errno(C.uv_try_write(s.uvStream(), (*C.uv_buf_t)(m.Buffers), C.uint(m.Count)))
	}))
}

// WriteQueueSize wraps uv_stream_get_write_queue_size: the bytes that wait to be
// written. Nothing limits it but the writer.
func (s *stream) WriteQueueSize() (bytes int) {
	s.inspect("uv_stream_get_write_queue_size", func() { bytes = int(C.uv_stream_get_write_queue_size(s.uvStream())) })
	return bytes
}

// Shutdown wraps uv_shutdown: it closes the writing side once the queued writes
// are out. done may be nil. While the stream is connecting, the error is
// [libuv.ENOTCONN].
func (s *stream) Shutdown(done func(error)) (*reqs.Shutdown, error) {
	r, m, err := s.prepare("uv_shutdown", &native.Payload{Kind: C.UV_SHUTDOWN}, done)
	if err != nil {
		return nil, err
	}
	status := C.int(C.UV_ENOTCONN)
	if !s.connecting && !s.listening() && s.fd() >= 0 {
		status = s.noteWrite(C.uv_shutdown((*C.uv_shutdown_t)(m.Request), s.uvStream(), C.uv_shutdown_cb(C.gouv_after_shutdown)))
	}
	if status == 0 {
		s.shutdown = r.ticket
	}
	ticket, err := r.started(status)
	return (*reqs.Shutdown)(ticket), err
}

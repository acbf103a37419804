package handles

/*
#cgo nocallback gouv_read_start
#cgo nocallback uv_read_stop
#include "uv_handles.h"
*/
import "C"

import (
	"io"
	"runtime"
	"syscall"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/reqs"
)

// A Stream is a uv_stream_t: a [*TCP], a [*Pipe] or a [*TTY].
type Stream interface {
	libuv.Handle
	syscall.Conn
	Fileno() (uintptr, error)
	ReadStart(onRead func(p []byte, err error)) error
	ReadStartInto(allocate func(suggested int) []byte, onRead func(p []byte, err error)) error
	ReadStop() error
	Write(p []byte, done func(error)) (*reqs.Write, error)
	Writev(buffers [][]byte, done func(error)) (*reqs.Write, error)
	TryWrite(buffers ...[]byte) (int, error)
	Shutdown(done func(error)) (*reqs.Shutdown, error)
	WriteQueueSize() int
	IsReadable() bool
	IsWritable() bool
	SetBlocking(blocking bool) error

	base() *stream
}

type stream struct {
	fdHandle
	onRead    func([]byte, error)
	allocator *allocator     // nil unless it reads into the caller's buffers
	listener  *listener      // nil unless it is a server
	shutdown  *native.Ticket // nil until one has been started

	// libuv loses the requests that overlap a connect.
	carriesData bool
	connecting  bool
	reading     bool
	written     bool // a write or a shutdown has been started

	// libuv could not make the terminal non-blocking, so it asserts that no write
	// is ever queued behind another.
	writesBlock bool
}

// readBuffer is the one buffer that all of a loop's streams read into.
type readBuffer []byte

const readBufferSize = 64 << 10

// bufferOf returns the loop's buffer of type B.
func bufferOf[B ~[]byte](loop *core.Loop, size int) (*C.char, C.size_t) {
	buffer := core.Shared[B](loop)
	if *buffer == nil {
		*buffer = loop.NewBuffer(size)
	}
	return (*C.char)(unsafe.Pointer(&(*buffer)[0])), C.size_t(size)
}

func (s *stream) uvStream() *C.uv_stream_t { return (*C.uv_stream_t)(s.object.Ptr()) }

func (s *stream) event(event core.Event) {
	switch {
	case s.listening():
		s.connection(event.Status)
	case s.allocator != nil && event.Detail == C.GOUV_ALLOCATE:
		s.provideBuffer(s.allocator, event, 1)
	case s.allocator != nil:
		s.onRead(s.takeBuffer(s.allocator)[:max(event.Status, 0)], s.readError(event.Status))
	case event.Status > 0:
		s.onRead(unsafe.Slice((*byte)(event.Data), event.Status), nil)
	default:
		s.onRead(nil, s.readError(event.Status))
	}
}

// readError returns the error of a read, if any, and notes whether it has stopped reading.
func (s *stream) readError(status libuv.Errno) error {
	if status < 0 && status != libuv.ENOBUFS {
		s.reading = false
	}
	if status == C.UV_EOF {
		return io.EOF
	}
	return uverr.Err("uv_read_start", "", status)
}

func (s *stream) afterClose() {
	if s.listening() {
		s.listener.close()
	}
	s.fdHandle.afterClose()
	if s.allocator != nil {
		s.takeBuffer(s.allocator)
	}
	s.onRead, s.allocator, s.listener = nil, nil, nil
}

// noteUse marks the stream as one that carries data, if status is a success. It returns
// status.
func (s *stream) noteUse(status C.int) C.int {
	s.carriesData = s.carriesData || status >= 0
	return status
}

// ReadStart wraps uv_read_start. onRead gets either some bytes, which are valid
// until it returns, or an error, after which reading has stopped. At the end of
// the stream that is [io.EOF]. A file that cannot be polled gives [libuv.EPERM].
func (s *stream) ReadStart(onRead func(p []byte, err error)) error { return s.read(nil, onRead) }

// ReadStartInto is ReadStart with libuv's allocation callback: just before each read,
// allocate returns the buffer to fill. onRead then gets that buffer, cut to what was
// read, and may keep it. So it also runs with no bytes and no error, to hand back a
// buffer that was not needed.
//
// An empty buffer gives onRead [libuv.ENOBUFS], in every turn until reading stops.
// From allocate until onRead, and so in the ticks between them, Close and ReadStop return
// [libuv.EBUSY]. A console on Windows gives [libuv.ENOTSUP].
func (s *stream) ReadStartInto(allocate func(suggested int) []byte, onRead func(p []byte, err error)) error {
	if allocate == nil {
		return uverr.Refuse("uv_read_start", libuv.ErrNilCallback)
	}
	return s.read(&allocator{allocate: allocate}, onRead)
}

func (s *stream) read(allocator *allocator, onRead func([]byte, error)) error {
	const op = "uv_read_start"
	if onRead == nil {
		return uverr.Refuse(op, libuv.ErrNilCallback)
	}
	return s.do(op, func() C.int {
		switch {
		case s.listening() || s.fd() < 0:
			return C.UV_ENOTCONN
		case s.unpollable && s.IsReadable():
			return C.UV_EPERM
		case allocator != nil && runtime.GOOS == "windows" && s.kind == libuv.TTYHandle: // another thread would fill it
			return C.UV_ENOTSUP
		}
		status := s.noteUse(s.readStart(allocator))
		if status == 0 {
			s.onRead, s.allocator, s.reading = onRead, allocator, true
		}
		return status
	})
}

func (s *stream) readStart(allocator *allocator) C.int {
	if allocator != nil {
		return C.gouv_read_start(s.uvStream(), nil, 0)
	}
	buffer, size := bufferOf[readBuffer](s.object.Loop(), readBufferSize)
	return C.gouv_read_start(s.uvStream(), buffer, size)
}

// ReadStop wraps uv_read_stop.
func (s *stream) ReadStop() error {
	return s.do("uv_read_stop", func() C.int {
		if s.aboutToRead() {
			return C.UV_EBUSY
		}
		s.reading = false
		return C.uv_read_stop(s.uvStream())
	})
}

// IsReadable wraps uv_is_readable.
func (s *stream) IsReadable() (readable bool) {
	s.inspect("uv_is_readable", func() { readable = C.uv_is_readable(s.uvStream()) != 0 })
	return readable
}

// IsWritable wraps uv_is_writable.
func (s *stream) IsWritable() (writable bool) {
	s.inspect("uv_is_writable", func() { writable = C.uv_is_writable(s.uvStream()) != 0 })
	return writable
}

// SetBlocking wraps uv_stream_set_blocking. A write to a blocking stream
// completes before it returns, however long that stops the loop. On Windows, only
// an opened pipe that is not overlapped can block.
func (s *stream) SetBlocking(blocking bool) error {
	return s.do("uv_stream_set_blocking", func() C.int {
		if blocking && !s.canBlock() {
			return C.UV_ENOTSUP
		}
		return C.uv_stream_set_blocking(s.uvStream(), flag(blocking))
	})
}

func (s *stream) asFDHandle() *fdHandle {
	if s == nil {
		return nil
	}
	return &s.fdHandle
}

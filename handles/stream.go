package handles

/*
#cgo nocallback gouv_read_start
#cgo nocallback uv_read_stop
#cgo nocallback uv_accept
#include "uv_handles.h"
*/
import "C"

import (
	"io"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/reqs"
)

// A Stream is a uv_stream_t: a [*TCP], a [*Pipe] or a [*TTY].
type Stream interface {
	libuv.Handle
	Fileno() (uintptr, error)
	ReadStart(onRead func(p []byte, err error)) error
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
	filed
	onRead       func([]byte, error)
	onConnection func(error) // set once it listens

	// libuv mixes up the events of a stream that both listens and carries data,
	// and loses the requests that overlap a connect.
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
		s.onConnection(core.Err("uv_listen", "", event.Status))
	case event.Status > 0:
		s.onRead(unsafe.Slice((*byte)(event.Data), event.Status), nil)
	case event.Status == libuv.EOF:
		s.reading = false
		s.onRead(nil, io.EOF)
	default:
		s.reading = false
		s.onRead(nil, core.Err("uv_read_start", "", event.Status))
	}
}

func (s *stream) afterClose() {
	s.filed.afterClose()
	s.onRead, s.onConnection = nil, nil
}

// listening is true of a server, which cannot carry data.
func (s *stream) listening() bool { return s.onConnection != nil }

// carried takes the status of a C call that uses the stream for data.
func (s *stream) carried(status C.int) C.int {
	s.carriesData = s.carriesData || status >= 0
	return status
}

// ReadStart wraps uv_read_start. onRead gets either some bytes, which are valid
// until it returns, or an error, after which reading has stopped. At the end of
// the stream that is [io.EOF].
func (s *stream) ReadStart(onRead func(p []byte, err error)) error {
	const op = "uv_read_start"
	if onRead == nil {
		return core.Refuse(op, libuv.ErrNilCallback)
	}
	return s.do(op, func() C.int {
		if s.listening() || s.hungUp() {
			return C.UV_ENOTCONN
		}
		status := s.carried(s.readStart())
		if status == 0 {
			s.onRead, s.reading = onRead, true
		}
		return status
	})
}

func (s *stream) readStart() C.int {
	buffer, size := bufferOf[readBuffer](s.object.Loop(), readBufferSize)
	return C.gouv_read_start(s.uvStream(), buffer, size)
}

// ReadStop wraps uv_read_stop.
func (s *stream) ReadStop() error {
	return s.do("uv_read_stop", func() C.int {
		s.reading = false
		return C.uv_read_stop(s.uvStream())
	})
}

// IsReadable wraps uv_is_readable.
func (s *stream) IsReadable() (readable bool) {
	s.ask("uv_is_readable", func() { readable = C.uv_is_readable(s.uvStream()) != 0 })
	return readable
}

// IsWritable wraps uv_is_writable.
func (s *stream) IsWritable() (writable bool) {
	s.ask("uv_is_writable", func() { writable = C.uv_is_writable(s.uvStream()) != 0 })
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

func (s *stream) listen(backlog int, onConnection func(error)) error {
	const op = "uv_listen"
	if onConnection == nil {
		return core.Refuse(op, libuv.ErrNilCallback)
	}
	return s.withInt(op, backlog, 0, func(backlog C.int) C.int {
		switch {
		case s.listening():
			return C.UV_EALREADY
		case s.carriesData:
			return C.UV_EINVAL
		}
		status := C.gouv_listen(s.uvStream(), max(backlog, leastBacklog), s.uvStream())
		if status == 0 {
			s.onConnection = onConnection
		}
		return status
	})
}

// accept checks the client first: if libuv refuses it, the connection is lost
// and the server never accepts another.
func (s *stream) accept(client *filed) C.int {
	if client.fd() >= 0 {
		return C.UV_EBUSY
	}
	return C.uv_accept(s.uvStream(), (*C.uv_stream_t)(client.object.Ptr()))
}

func (s *stream) asFiled() *filed {
	if s == nil {
		return nil
	}
	return &s.filed
}

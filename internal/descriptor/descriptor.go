package descriptor

// #include "uv.h"
import "C"

import (
	"errors"
	"os"
	"syscall"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

var errNoFile = errors.New("nil file")

// withRaw calls fn with the descriptor of a file or a connection, or on Windows its HANDLE,
// which stays open meanwhile. Unlike File.Fd, that leaves it non-blocking.
func withRaw(op string, source syscall.Conn, fn func(raw uintptr) error) error {
	if source == nil {
		return uverr.Refuse(op, errNoFile)
	}
	raw, err := source.SyscallConn()
	if err != nil {
		return uverr.Refuse(op, err)
	}
	if controlErr := raw.Control(func(fd uintptr) { err = fn(fd) }); controlErr != nil {
		return &libuv.Error{Op: op, Code: libuv.EBADF, Cause: controlErr}
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return uverr.Err(op, "", libuv.ErrnoOf(errno))
	}
	return err
}

// Control calls fn with a descriptor for a file or a connection, which is valid meanwhile. In
// this package, a descriptor is a uv_file: on Windows, the C library's number for a handle.
func Control(op string, source syscall.Conn, fn func(fd int) error) error {
	return withRaw(op, source, func(raw uintptr) error { return withDescriptor(raw, fn) })
}

// Guess wraps uv_guess_handle.
func Guess(op string, source syscall.Conn) (kind libuv.HandleType, err error) {
	err = withRaw(op, source, func(raw uintptr) (err error) {
		kind, err = guess(raw)
		return err
	})
	return kind, err
}

// Surrendered is a descriptor that its owner gives up to [Duplicate], which then
// has no need of a copy.
type Surrendered int

// SyscallConn makes it a [syscall.Conn], and always fails.
func (Surrendered) SyscallConn() (syscall.RawConn, error) { return nil, errors.ErrUnsupported }

// Duplicate returns a new descriptor for source's file, which the caller owns.
func Duplicate(op string, source syscall.Conn) (duplicate int, err error) {
	if fd, ok := source.(Surrendered); ok {
		return int(fd), nil
	}
	err = withRaw(op, source, func(raw uintptr) (err error) {
		duplicate, err = dup(int(raw))
		return err
	})
	return duplicate, err
}

// OwnEnd is the flags of a [Pipe]'s end that is for a loop.
const OwnEnd = C.UV_NONBLOCK_PIPE

// Pipe wraps uv_pipe.
func Pipe(readFlags, writeFlags int) (read, write *os.File, err error) {
	const op = "uv_pipe"
	var fds [2]C.uv_file
	if status := C.uv_pipe(&fds[0], C.int(readFlags), C.int(writeFlags)); status != 0 { // on Windows, it may be the system's code
		return nil, nil, uverr.Err(op, "", libuv.Errno(C.uv_translate_sys_error(status)))
	}
	read, readErr := newFile(int(fds[0]), op)
	write, writeErr := newFile(int(fds[1]), op)
	if errno, failed := errors.AsType[syscall.Errno](errors.Join(readErr, writeErr)); failed {
		_, _ = read.Close(), write.Close()
		return nil, nil, uverr.Err(op, "", libuv.ErrnoOf(errno))
	}
	return read, write, nil
}

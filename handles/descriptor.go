package handles

/*
#cgo noescape uv_fileno
#cgo nocallback uv_fileno
#include "uv.h"
*/
import "C"

import (
	"fmt"
	"os"
	"syscall"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/native"
)

// filed is embedded in the handles that have a descriptor.
type filed struct {
	handle
	adoption native.Adoption // zero unless the descriptor came from outside
}

func (f *filed) afterClose() { f.adoption.End() }

// fd returns the descriptor, or -1.
func (f *filed) fd() C.uv_os_fd_t {
	fd := C.uv_os_fd_t(-1)
	C.uv_fileno(f.native(), &fd)
	return fd
}

// Fileno wraps uv_fileno. The descriptor is the handle's, and valid until Close.
// The error is [libuv.EBADF] if there is none yet.
func (f *filed) Fileno() (uintptr, error) {
	var fd C.uv_os_fd_t
	err := f.do("uv_fileno", func() C.int { return C.uv_fileno(f.native(), &fd) })
	return uintptr(fd), err
}

// adopt gives a handle that has no descriptor one for source.
func (f *filed) adopt(op string, source syscall.Conn, open func(fd C.int) C.int) error {
	if err := expect(op, source, f.kind); err != nil {
		return err
	}
	adoption, err := native.Adopt(op, source)
	if err != nil {
		return err
	}
	err = f.do(op, func() C.int {
		if f.fd() >= 0 {
			return C.UV_EBUSY
		}
		status := open(C.int(adoption.FD))
		if status == 0 {
			f.adoption = adoption
		}
		return status
	})
	if err != nil {
		adoption.Close()
	}
	return err
}

// expect checks a file's type, as libuv would take one that it later aborts on.
func expect(op string, file syscall.Conn, want libuv.HandleType) error {
	got, err := guess(op, file)
	if err == nil && got != want {
		return core.Refuse(op, fmt.Errorf("the descriptor's type is %v, not %v", got, want))
	}
	return err
}

// Guess wraps uv_guess_handle: it returns the type of handle that can take file.
// A [libuv.FileHandle], such as /dev/null, needs package reqs instead.
func Guess(file syscall.Conn) (libuv.HandleType, error) { return guess("uv_guess_handle", file) }

func guess(op string, file syscall.Conn) (kind libuv.HandleType, err error) {
	err = native.Control(op, file, func(fd int) error {
		kind = libuv.HandleType(C.uv_guess_handle(C.uv_file(fd)))
		return nil
	})
	return kind, err
}

// PipePair wraps uv_pipe: it returns the two ends of a pipe, which the caller
// owns.
func PipePair() (read, write *os.File, err error) {
	var fds [2]C.uv_file
	return filePair("uv_pipe", &fds, C.uv_pipe(&fds[0], C.UV_NONBLOCK_PIPE, C.UV_NONBLOCK_PIPE))
}

// SocketPair wraps uv_socketpair: it returns two connected Unix stream sockets,
// which the caller owns.
func SocketPair() (a, b *os.File, err error) {
	var fds [2]C.uv_os_sock_t
	return filePair("uv_socketpair", &fds, C.uv_socketpair(C.SOCK_STREAM, 0, &fds[0], C.UV_NONBLOCK_PIPE, C.UV_NONBLOCK_PIPE))
}

func filePair(op string, fds *[2]C.int, status C.int) (a, b *os.File, err error) {
	if status < 0 {
		return nil, nil, core.Err(op, "", libuv.Errno(status))
	}
	return os.NewFile(uintptr(fds[0]), op), os.NewFile(uintptr(fds[1]), op), nil
}

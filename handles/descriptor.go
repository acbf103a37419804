package handles

/*
#cgo nocallback gouv_fileno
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

// fd returns the descriptor, or an error, which is negative.
func (f *filed) fd() int { return int(C.gouv_fileno(f.native())) }

// Fileno wraps uv_fileno. The descriptor is the handle's, and valid until Close.
// The error is [libuv.EBADF] if there is none yet. On Windows it is a HANDLE.
func (f *filed) Fileno() (uintptr, error) {
	var fd int
	err := f.do("uv_fileno", func() C.int { fd = f.fd(); return C.int(min(fd, 0)) })
	return uintptr(max(fd, 0)), err
}

// adopt gives a handle that has no descriptor one for source.
func (f *filed) adopt(op string, source syscall.Conn, open func(fd int) C.int) error {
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
		status := open(adoption.FD)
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
	got, err := native.Guess(op, file)
	if err == nil && got != want {
		return core.Refuse(op, fmt.Errorf("the descriptor's type is %v, not %v", got, want))
	}
	return err
}

// Guess wraps uv_guess_handle: it returns the type of handle that can take file.
// A [libuv.FileHandle], such as /dev/null, needs package reqs instead.
func Guess(file syscall.Conn) (libuv.HandleType, error) { return native.Guess("uv_guess_handle", file) }

// PipePair wraps uv_pipe: it returns the two ends of a pipe, which the caller
// owns.
func PipePair() (read, write *os.File, err error) {
	return native.Pipe(native.SharedEnd, native.SharedEnd)
}

// SocketPair wraps uv_socketpair: it returns two connected stream sockets, which
// the caller owns. They are Unix sockets, except on Windows, where they are TCP.
func SocketPair() (a, b *os.File, err error) {
	const op = "uv_socketpair"
	var fds [2]C.uv_os_sock_t
	if status := C.uv_socketpair(C.SOCK_STREAM, 0, &fds[0], C.UV_NONBLOCK_PIPE, C.UV_NONBLOCK_PIPE); status < 0 {
		return nil, nil, core.Err(op, "", libuv.Errno(status))
	}
	return os.NewFile(uintptr(fds[0]), op), os.NewFile(uintptr(fds[1]), op), nil
}

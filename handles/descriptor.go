package handles

/*
#cgo nocallback gouv_fileno
#include "uv.h"
*/
import "C"

import (
	"fmt"
	"runtime"
	"syscall"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/descriptor"
	"github.com/go-libuv/libuv/internal/uverr"
)

// fdHandle is embedded in the handles that have a descriptor.
type fdHandle struct {
	handle
	adoption descriptor.Adoption // zero unless the descriptor came from outside

	unpollable bool // the poller refuses the file, and libuv would abort if it had to wait for it
}

func (f *fdHandle) beforeClose() { f.leavePoller() }
func (f *fdHandle) afterClose()  { f.adoption.End() }

// fd returns the descriptor, or an error, which is negative.
func (f *fdHandle) fd() int { return int(C.gouv_fileno(f.native())) }

// Fileno wraps uv_fileno. The descriptor is the handle's, and valid until Close.
// The error is [libuv.EBADF] if there is none yet. On Windows it is a HANDLE.
func (f *fdHandle) Fileno() (uintptr, error) {
	var fd int
	err := f.do("uv_fileno", func() C.int { fd = f.fd(); return C.int(min(fd, 0)) })
	return uintptr(max(fd, 0)), err
}

// SyscallConn makes the handle a [syscall.Conn], for options that libuv lacks and for
// the functions that take one. Its Control follows the rules of Fileno. Its Read and
// Write cannot wait: they call their function once, and return [libuv.EAGAIN] if that
// is not done.
func (f *fdHandle) SyscallConn() (syscall.RawConn, error) {
	if _, err := f.Fileno(); err != nil {
		return nil, err
	}
	return rawConn(f.Fileno), nil
}

// adopt opens the handle, which must have no descriptor yet, on a duplicate of source's.
func (f *fdHandle) adopt(op string, source syscall.Conn, open func(fd int) C.int) error {
	if err := checkKind(op, source, f.kind); err != nil {
		return err
	}
	adoption, err := descriptor.Adopt(op, source)
	if err != nil {
		return err
	}
	err = f.do(op, func() C.int {
		if f.fd() >= 0 {
			return C.UV_EBUSY
		}
		unpollable := !f.canPoll(adoption.FD)
		if unpollable && f.kind == libuv.UDPHandle {
			return C.UV_ENOTSOCK
		}
		status := open(adoption.FD)
		if status == 0 {
			f.adoption, f.unpollable = adoption, unpollable
		}
		return status
	})
	if err != nil {
		adoption.Close()
	}
	return err
}

// checkKind refuses a file of another type on Windows, where libuv would take a socket
// for a number of the C library, and the reverse. Elsewhere any descriptor will do.
func checkKind(op string, file syscall.Conn, want libuv.HandleType) error {
	if runtime.GOOS != "windows" {
		return nil
	}
	got, err := descriptor.Guess(op, file)
	if err == nil && got != want {
		return uverr.Refuse(op, fmt.Errorf("the descriptor's type is %v, not %v", got, want))
	}
	return err
}

// Guess wraps uv_guess_handle: it returns the type of handle that is meant for file.
// A [libuv.FileHandle], such as /dev/null, is for package reqs.
func Guess(file syscall.Conn) (libuv.HandleType, error) {
	return descriptor.Guess("uv_guess_handle", file)
}

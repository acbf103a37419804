//go:build unix

package descriptor

// #include "uv.h"
import "C"

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
)

// SharedEnd is the flags of a [Pipe]'s end that Go or a child may be given.
const SharedEnd = OwnEnd

func withDescriptor(raw uintptr, fn func(fd int) error) error { return fn(int(raw)) }

func guess(raw uintptr) (libuv.HandleType, error) {
	return libuv.HandleType(C.uv_guess_handle(C.uv_file(raw))), nil
}

// dup avoids 0 to 2, which libuv refuses to close.
func dup(fd int) (int, error) { return unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 3) }

// Appends reports whether every write to fd goes to the end of its file.
func Appends(fd int) bool {
	flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	return err == nil && flags&unix.O_APPEND != 0
}

// Close closes a descriptor that the caller owns and has not written to.
func Close(fd int) { _ = unix.Close(fd) }

// Seek moves a file's position. libuv has no such call, as it never waits.
func Seek(fd int, offset int64, whence int) (int64, error) { return unix.Seek(fd, offset, whence) }

// OpenFlags converts the flags of [os.OpenFile] to libuv's.
func OpenFlags(flags int) int { return flags }

// newFile gives a descriptor up to package os.
func newFile(fd int, name string) (*os.File, error) { return os.NewFile(uintptr(fd), name), nil }

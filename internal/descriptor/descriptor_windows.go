package descriptor

/*
#include <io.h>
#include "uv.h"

static int open_handle(uintptr_t handle) { return uv_open_osfhandle((uv_os_fd_t)handle); }
static uintptr_t handle_of(int fd) { return (uintptr_t)uv_get_osfhandle(fd); }
*/
import "C"

import (
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/go-libuv/libuv"
)

// SharedEnd is the flags of a [Pipe]'s end that Go or a child may be given. Few programs
// can use an overlapped one.
const SharedEnd = 0

func handleOf(fd int) windows.Handle { return windows.Handle(C.handle_of(C.int(fd))) }

// The C library closes a handle along with its number, so it only ever gets a copy.
func withDescriptor(raw uintptr, fn func(fd int) error) error {
	fd, err := dup(int(raw))
	if err != nil {
		return err
	}
	defer Close(fd)
	return fn(fd)
}

// guess asks Winsock first, as libuv takes every socket for a pipe.
func guess(raw uintptr) (kind libuv.HandleType, err error) {
	if socket, ok := describeSocket(raw); ok {
		return map[int32]libuv.HandleType{windows.IPPROTO_TCP: libuv.TCPHandle, windows.IPPROTO_UDP: libuv.UDPHandle}[socket.Protocol], nil
	}
	err = withDescriptor(raw, func(fd int) error {
		kind = libuv.HandleType(C.uv_guess_handle(C.uv_file(fd)))
		return nil
	})
	return kind, err
}

func copyHandle(handle windows.Handle) (duplicate windows.Handle, err error) {
	self := windows.CurrentProcess()
	err = windows.DuplicateHandle(self, handle, self, &duplicate, 0, false, windows.DUPLICATE_SAME_ACCESS)
	return duplicate, err
}

// dup takes a handle, and returns a descriptor.
func dup(handle int) (int, error) {
	duplicate, err := copyHandle(windows.Handle(handle))
	if err != nil {
		return -1, err
	}
	fd := int(C.open_handle(C.uintptr_t(duplicate)))
	if fd < 0 {
		_ = windows.CloseHandle(duplicate)
		return -1, syscall.EMFILE
	}
	return fd, nil
}

// The classes of NtQueryInformationFile that are one number.
const fileAccess, fileMode = 8, 16

func query(fd int, class uint32) (value uint32) {
	_ = windows.NtQueryInformationFile(handleOf(fd), new(windows.IO_STATUS_BLOCK), (*byte)(unsafe.Pointer(&value)), 4, class)
	return value
}

// Appends reports whether every write to fd goes to the end of its file.
func Appends(fd int) bool {
	return query(fd, fileAccess)&(windows.FILE_APPEND_DATA|windows.FILE_WRITE_DATA) == windows.FILE_APPEND_DATA
}

// Overlapped reports whether fd was opened for asynchronous I/O.
func Overlapped(fd int) bool {
	return query(fd, fileMode)&(windows.FILE_SYNCHRONOUS_IO_ALERT|windows.FILE_SYNCHRONOUS_IO_NONALERT) == 0
}

// Close closes a descriptor that the caller owns and has not written to.
func Close(fd int) { C._close(C.int(fd)) }

// Seek moves a file's position. libuv has no such call, as it never waits.
func Seek(fd int, offset int64, whence int) (int64, error) {
	position, err := windows.Seek(handleOf(fd), offset, whence)
	if err == windows.ERROR_NEGATIVE_SEEK || whence < 0 || whence > 2 { //nolint:errorlint // it is never wrapped
		return 0, syscall.EINVAL
	}
	return position, err
}

var openFlags = map[int]int{
	os.O_WRONLY: C.UV_FS_O_WRONLY, os.O_RDWR: C.UV_FS_O_RDWR, os.O_APPEND: C.UV_FS_O_APPEND,
	os.O_CREATE: C.UV_FS_O_CREAT, os.O_EXCL: C.UV_FS_O_EXCL, os.O_TRUNC: C.UV_FS_O_TRUNC, os.O_SYNC: C.UV_FS_O_SYNC,
	syscall.O_NONBLOCK: 0, syscall.O_NOCTTY: 0, syscall.O_CLOEXEC: 0,
}

// OpenFlags converts the flags of [os.OpenFile] to libuv's. For one that libuv lacks,
// it returns flags that give EINVAL.
func OpenFlags(flags int) (converted int) {
	for ours, theirs := range openFlags {
		if flags&ours != 0 {
			flags, converted = flags&^ours, converted|theirs
		}
	}
	if flags != 0 {
		return C.UV_FS_O_WRONLY | C.UV_FS_O_RDWR
	}
	return converted
}

// newFile gives a descriptor up to package os.
func newFile(fd int, name string) (*os.File, error) {
	defer Close(fd)
	handle, err := copyHandle(handleOf(fd))
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), name), nil
}

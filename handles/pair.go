package handles

// #include "uv.h"
import "C"

import (
	"os"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/descriptor"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Nonblocking is UV_NONBLOCK_PIPE, the one flag of [PipePairWith] and [SocketPairWith].
// On Windows it makes an end overlapped.
const Nonblocking PipeFlags = C.UV_NONBLOCK_PIPE

// PipePair wraps uv_pipe: it returns the two ends of a pipe, which the caller
// owns. They are non-blocking, as those of [os.Pipe] are, except on Windows.
func PipePair() (read, write *os.File, err error) {
	return PipePairWith(descriptor.SharedEnd, descriptor.SharedEnd)
}

// PipePairWith is [PipePair] with C's flags for each end: zero or [Nonblocking].
func PipePairWith(readFlags, writeFlags PipeFlags) (read, write *os.File, err error) {
	if (readFlags|writeFlags)&^Nonblocking != 0 {
		return nil, nil, uverr.Refuse("uv_pipe", errUnknownFlags)
	}
	return descriptor.Pipe(int(readFlags), int(writeFlags))
}

// SocketPair wraps uv_socketpair: it returns two connected, non-blocking stream sockets,
// which the caller owns. They are Unix sockets, except on Windows, where they are TCP.
func SocketPair() (a, b *os.File, err error) {
	return SocketPairWith(C.SOCK_STREAM, Nonblocking, Nonblocking)
}

// SocketPairWith is [SocketPair] with a type of socket, such as [syscall.SOCK_DGRAM], and
// with C's flags for each end: zero or [Nonblocking].
func SocketPairWith(socketType int, aFlags, bFlags PipeFlags) (a, b *os.File, err error) {
	const op = "uv_socketpair"
	if (aFlags|bFlags)&^Nonblocking != 0 {
		return nil, nil, uverr.Refuse(op, errUnknownFlags)
	}
	var fds [2]C.uv_os_sock_t
	status := C.uv_socketpair(C.int(socketType), 0, &fds[0], C.int(aFlags), C.int(bFlags))
	if status < 0 {
		return nil, nil, uverr.Err(op, "", libuv.Errno(status))
	}
	return os.NewFile(uintptr(fds[0]), op), os.NewFile(uintptr(fds[1]), op), nil
}

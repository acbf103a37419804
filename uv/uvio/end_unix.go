//go:build unix

package uvio

import (
	"io"
	"syscall"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/uverr"
)

// endOf tells a clean end from a reset. libuv reports a hang-up that follows a
// short read as the end, without the read that would have failed.
func endOf(handle handles.Stream) error {
	if fd, err := handle.Fileno(); err == nil {
		// EPIPE is a reset that came after a clean end.
		code, err := syscall.GetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_ERROR)
		if pending := syscall.Errno(code); err == nil && pending != 0 && pending != syscall.EPIPE {
			return uverr.Err("uv_read_start", "", libuv.ErrnoOf(pending))
		}
	}
	return io.EOF
}

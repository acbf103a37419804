//go:build unix

package look

import (
	"errors"

	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv/handles"
)

// The handle is nil for a socket that has none, and then the system says nothing.

// Readable reports whether the system may hold data, an end or an error for the handle.
func Readable(handle handles.Stream) bool { return handle == nil || has(handle, unix.POLLIN) }

// HungUp reports whether the system knows that the peer has ended or reset its side, even
// behind data that has not been read.
func HungUp(handle handles.Stream) bool { return handle != nil && has(handle, pollHangUp) }

func has(handle handles.Stream, events int16) bool {
	fd, err := handle.Fileno()
	if err != nil {
		return true
	}
	for {
		n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: events}}, 0)
		if !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}

// Unsent returns how much the system holds that the peer has not taken, or zero if it
// does not say. It falls long before the handle is reported as writable.
func Unsent(handle handles.Stream) int {
	if handle == nil {
		return 0
	}
	fd, err := handle.Fileno()
	if err != nil {
		return 0
	}
	n, err := unsent(int(fd))
	if err != nil {
		return 0
	}
	return n
}

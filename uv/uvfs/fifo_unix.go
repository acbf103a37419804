//go:build unix

package uvfs

import (
	"io/fs"

	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv/internal/descriptor"
	"github.com/go-libuv/libuv/reqs"
)

// awaitsWriter reports whether raw is a FIFO that no writer has opened yet. That reads as
// if it had ended, but has not hung up.
func awaitsWriter(raw reqs.File) (awaits bool) {
	if info, err := raw.Stat().Run(); err != nil || info.Mode().Type() != fs.ModeNamedPipe {
		return false
	}
	_ = descriptor.Control("poll", raw, func(fd int) error {
		state := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
		ready, err := unix.Poll(state, 0)
		awaits = ready < 1 || state[0].Revents != unix.POLLHUP
		return err
	})
	return awaits
}

package handles

// #include "uv.h"
import "C"

import (
	"errors"

	"golang.org/x/sys/unix"
)

func (h *handle) epoll() int { return int(C.uv_backend_fd(C.uv_handle_get_loop(h.native()))) }

// canPoll reports whether the loop's poller takes fd, which it must not be watching.
func (h *handle) canPoll(fd int) bool {
	err := unix.EpollCtl(h.epoll(), unix.EPOLL_CTL_ADD, fd, new(unix.EpollEvent))
	if err == nil {
		h.unpoll(fd)
	}
	return !errors.Is(err, unix.EPERM)
}

func (h *handle) unpoll(fd int) {
	_ = unix.EpollCtl(h.epoll(), unix.EPOLL_CTL_DEL, fd, nil) // fails if it was not watched
}

// With io_uring turned on, these releases take a descriptor off the poller only after it
// has been closed. That fails, and if the file is still open elsewhere, its events never end.
var ringUnpollsLate = libuvBetween(45, 48)

func unpollComesLate() bool { return ringUnpollsLate && C.gouv_io_uring_is_allowed() != 0 }

// leavePoller takes the descriptor off the poller just before uv_close, where libuv would be
// too late.
func (f *fdHandle) leavePoller() {
	if unpollComesLate() {
		f.unpoll(f.fd())
	}
}

// leavePollerForReset is leavePoller before uv_tcp_close_reset. That leaves the handle open
// during a shutdown, or if it cannot set the socket's option, and then it must stay on the poller.
func (t *TCP) leavePollerForReset() {
	if !unpollComesLate() || t.shutdown != nil && t.shutdown.Pending() {
		return
	}
	err := unix.SetsockoptLinger(t.fd(), unix.SOL_SOCKET, unix.SO_LINGER, &unix.Linger{Onoff: 1})
	if err == nil {
		t.unpoll(t.fd())
	}
}

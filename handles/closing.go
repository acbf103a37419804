package handles

import "C"

import (
	"errors"

	"github.com/go-libuv/libuv"
)

// closingResults has what C answers on a handle that is closing. The calls that are left
// out give EINVAL there, or are not safe, or use [handle.doEvenIfClosing].
var closingResults = map[string]libuv.Errno{
	"uv_ref": 0, "uv_unref": 0, "uv_read_stop": 0, "uv_udp_recv_stop": 0,
	"uv_idle_stop": 0, "uv_prepare_stop": 0, "uv_check_stop": 0, "uv_fs_event_stop": 0, "uv_fs_poll_stop": 0,
	"uv_timer_stop": 0, "uv_timer_set_repeat": 0, "uv_pipe_pending_instances": 0,
	"uv_tcp_nodelay": 0, "uv_tcp_keepalive": 0, "uv_tcp_keepalive_ex": 0, "uv_tcp_simultaneous_accepts": 0,

	"uv_accept":   libuv.EAGAIN,
	"uv_shutdown": libuv.ENOTCONN,

	"uv_fileno": libuv.EBADF, "uv_send_buffer_size": libuv.EBADF, "uv_recv_buffer_size": libuv.EBADF,
	"uv_write": libuv.EBADF, "uv_write2": libuv.EBADF, "uv_try_write": libuv.EBADF, "uv_try_write2": libuv.EBADF,
	"uv_stream_set_blocking": libuv.EBADF, "uv_tty_set_mode": libuv.EBADF, "uv_tty_get_winsize": libuv.EBADF,
	"uv_tcp_getsockname": libuv.EBADF, "uv_tcp_getpeername": libuv.EBADF, "uv_tcp_close_reset": libuv.EBADF,
	"uv_pipe_getsockname": libuv.EBADF, "uv_pipe_getpeername": libuv.EBADF, "uv_pipe_chmod": libuv.EBADF,
	"uv_udp_getsockname": libuv.EBADF, "uv_udp_getpeername": libuv.EBADF,
	"uv_udp_send": libuv.EBADF, "uv_udp_try_send": libuv.EBADF,
	"uv_udp_set_broadcast": libuv.EBADF, "uv_udp_set_ttl": libuv.EBADF, "uv_udp_set_multicast_ttl": libuv.EBADF,
	"uv_udp_set_multicast_loop": libuv.EBADF, "uv_udp_set_multicast_interface": libuv.EBADF,
}

// closingResult turns the error of a call on a closed handle into C's result. An error then
// matches both C's code and ErrClosed. Nothing succeeds once C would have freed the handle.
func (h *handle) closingResult(op string, err error) error {
	if !errors.Is(err, libuv.ErrClosed) {
		return err
	}
	switch result, listed := closingResults[op]; {
	case result < 0:
		return closedError(op, result)
	case listed && h.stillClosing(op):
		return nil
	}
	return err
}

// doEvenIfClosing is do for a C call that is safe on a closing handle, and whose result there
// depends on the handle's state.
func (h *handle) doEvenIfClosing(op string, call func() C.int) error {
	err := h.do(op, call)
	if !errors.Is(err, libuv.ErrClosed) {
		return err
	}
	ask := func() {
		err = nil
		status := call()
		if status < 0 {
			err = closedError(op, libuv.Errno(status))
		}
	}
	if h.firing() {
		ask()
	} else {
		h.inspect(op, ask)
	}
	return err
}

func closedError(op string, code libuv.Errno) error {
	return &libuv.Error{Op: op, Code: code, Cause: libuv.ErrClosed}
}

// stillClosing reports whether the close callback has yet to return.
func (h *handle) stillClosing(op string) bool {
	return h.object.Inspect(op, func() libuv.Errno { return 0 }) == nil || h.firing()
}

// firing reports whether the caller is inside one of the handle's callbacks.
func (h *handle) firing() bool {
	loop := h.object.Loop()
	return loop.Owned() && loop.Firing() == &h.object
}

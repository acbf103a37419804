package handles

/*
#include <errno.h>
#include "uv.h"

// uv_udp_try_send would refuse, as other sends are queued.
static int send_now(uv_udp_t* udp, uv_buf_t* buffers, unsigned count, struct sockaddr* to) {
#ifdef _WIN32
  return UV_ENOSYS;
#else
  struct msghdr message = {.msg_name = to, .msg_iov = (struct iovec*)buffers, .msg_iovlen = count};
  if (to) message.msg_namelen = to->sa_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
  return sendmsg(gouv_fileno((uv_handle_t*)udp), &message, 0) < 0 ? uv_translate_sys_error(errno) : 0;
#endif
}
*/
import "C"

import (
	"runtime"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Older releases of libuv have two faults in a UDP handle's queue of sends.
var (
	// When the first datagram of a batch cannot be sent, they fail the others with it.
	sendsFailTogether = runtime.GOOS != "windows" && libuvBetween(oldestMinor, 49)
	// If the receive callback closes the handle, they go on to send its queue. Those sends
	// fail with EBADF, and the next pending phase may still look at the handle.
	sendsOutliveClose = runtime.GOOS != "windows" && libuvBetween(oldestMinor, 48)
)

// A batchFailure is the error of a batch's first send, and how many of the following sends may
// have failed only because of it.
type batchFailure struct {
	count  int
	status libuv.Errno
}

// A checkedSend is what it takes to repeat a send that libuv may fail along with another.
type checkedSend struct {
	udp     *UDP     // nil unless sendsFailTogether
	buffers [][]byte // keeps what the request points to from the collector
	room    [1][]byte
}

func (c *checkedSend) set(u *UDP, buffers [][]byte) {
	c.udp, c.buffers = u, append(c.room[:0], buffers...)
}

// checkSend returns the real result of a send, which it repeats if that failed with its batch.
func (r *socketRequest) checkSend(status libuv.Errno) libuv.Errno {
	u := r.checked.udp
	inFailedBatch := u.failedBatch.count > 0 && status == u.failedBatch.status
	u.failedBatch.count--
	switch {
	case status >= 0:
	case u.IsClosing() && (inFailedBatch || status == libuv.EBADF):
		return libuv.ECANCELED
	case inFailedBatch:
		m := r.Memory()
		to, _ := destination(r.op, new(native.Sockaddr), r.to) // Send has checked it
		return libuv.Errno(C.send_now(u.udp(), (*C.uv_buf_t)(m.Buffers), C.uint(m.Count), to))
	default:
		queued, _ := u.SendQueue()
		u.failedBatch = batchFailure{min(queued, maxBatch-1), status}
	}
	return status
}

// retainForQueuedSends follows uv_close, and works round sendsOutliveClose. It keeps the
// handle's memory for one turn after its close callback: until another handle, closed from
// there, has had its own.
func (u *UDP) retainForQueuedSends() {
	if !sendsOutliveClose || u.object.Loop().Firing() != &u.object || C.uv_udp_get_send_queue_count(u.udp()) == 0 {
		return
	}
	onClose := u.onClose
	u.onClose = func() {
		later, err := NewIdle(u.Loop())
		if err == nil { // or else the loop has no more turns
			later.hide()
			uverr.Must(later.Close(u.object.Retain()))
		}
		if onClose != nil {
			onClose()
		}
	}
}

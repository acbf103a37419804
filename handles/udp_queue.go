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
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Older releases of libuv have two faults in a UDP handle's queue of sends.
var (
	// When the first datagram of a batch cannot be sent, they fail the others with it.
	sendsFailTogether = runtime.GOOS != "windows" && within(oldest, 49)
	// If the receive callback closes the handle, they go on to send its queue. Those sends
	// fail with EBADF, and the next pending phase may still look at the handle.
	sendsOutliveClose = runtime.GOOS != "windows" && within(oldest, 48)
)

// blamedSends are those that may have failed only because an earlier one did.
type blamedSends struct {
	count  int
	status libuv.Errno
}

// A checkedSend is a send whose result libuv may get wrong.
type checkedSend struct {
	outgoing
	udp    *UDP
	vector unsafe.Pointer // the request's uv_buf_t
	count  uint32

	buffers [][]byte // keeps what vector points to from the collector
	room    [1][]byte
}

func (u *UDP) newSend(buffers [][]byte) (*outgoing, native.Completion) {
	if !sendsFailTogether {
		r := new(outgoing)
		return r, r
	}
	r := &checkedSend{udp: u}
	r.buffers = append(r.room[:0], buffers...)
	return &r.outgoing, r
}

func (r *checkedSend) Complete(status libuv.Errno) {
	u := r.udp
	blamed := u.blamed.count > 0 && status == u.blamed.status
	u.blamed.count--
	switch {
	case status >= 0:
	case u.IsClosing() && (blamed || status == libuv.EBADF):
		status = libuv.ECANCELED
	case blamed:
		status = r.sendNow()
	default:
		queued, _ := u.SendQueue()
		u.blamed = blamedSends{min(queued, maxBatch-1), status}
	}
	r.buffers, r.room[0] = nil, nil
	r.outgoing.Complete(status)
}

func (r *checkedSend) sendNow() libuv.Errno {
	to, _ := destination(r.op, new(native.Sockaddr), r.to) // Send has checked it
	return libuv.Errno(C.send_now(r.udp.udp(), (*C.uv_buf_t)(r.vector), C.uint(r.count), to))
}

// outliveQueuedSends follows uv_close. Where it is needed, it keeps the handle's memory for
// one turn after its close callback: until another handle, closed from there, has had its own.
func (u *UDP) outliveQueuedSends() {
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

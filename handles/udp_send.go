package handles

/*
#cgo noescape gouv_udp_try_send
#cgo nocallback gouv_udp_try_send
#cgo noescape queue_send
#cgo nocallback queue_send
#include "uv_handles.h"

// As queue_write does, this takes C's memory as numbers.
static int queue_send(uintptr_t req, uintptr_t udp, uintptr_t buffers, unsigned count, struct sockaddr* to) {
  return uv_udp_send((uv_udp_send_t*)req, (uv_udp_t*)udp, (uv_buf_t*)buffers, count, to, gouv_after_send);
}
*/
import "C"

import (
	"net/netip"
	"runtime"
	"slices"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/reqs"
)

// destination converts an address, of which the zero value means none.
func destination(op string, sockaddr *native.Sockaddr, to netip.AddrPort) (*C.struct_sockaddr, error) {
	if to == (netip.AddrPort{}) {
		return nil, nil
	}
	return (*C.struct_sockaddr)(sockaddr.Ptr()), sockaddr.Set(op, to)
}

// Send wraps uv_udp_send. to is zero on a connected handle. p must not change
// until done, which may be nil, is called.
func (u *UDP) Send(p []byte, to netip.AddrPort, done func(error)) (*reqs.UDPSend, error) {
	return u.Sendv([][]byte{p}, to, done)
}

// Sendv is Send for a datagram in several buffers. With none, the error is [libuv.EINVAL].
func (u *UDP) Sendv(buffers [][]byte, to netip.AddrPort, done func(error)) (*reqs.UDPSend, error) {
	const op = "uv_udp_send"
	sockaddr, err := destination(op, new(native.Sockaddr), to)
	if err != nil {
		return nil, err
	}
	r, m, err := u.prepare(op, &native.Payload{Kind: C.UV_UDP_SEND, Buffers: buffers}, done)
	if err != nil {
		return nil, err
	}
	r.to = to
	if sendsFailTogether {
		r.checked.set(u, buffers)
	}
	status := C.int(C.UV_EINVAL)
	if len(buffers) > 0 {
		status = C.queue_send(addressOf(m.Request), addressOf(u.object.Ptr()), addressOf(m.Buffers), C.uint(m.Count), sockaddr)
	}
	ticket, err := r.started(status)
	return (*reqs.UDPSend)(ticket), err
}

// TrySend wraps uv_udp_try_send: it sends p at once, or returns [libuv.EAGAIN].
func (u *UDP) TrySend(p []byte, to netip.AddrPort) error {
	const op = "uv_udp_try_send"
	sockaddr, err := destination(op, new(native.Sockaddr), to)
	if err != nil {
		return err
	}
	if err := u.object.Enter(op); err != nil {
		return u.closingResult(op, err)
	}
	defer u.object.Loop().Leave()
	data, size := bytesOf(p)
	return atAddress(uverr.Err(op, "", libuv.Errno(C.gouv_udp_try_send(u.udp(), data, size, sockaddr))), to)
}

// TrySendBatch wraps uv_udp_try_send2: it sends as many of the datagrams as go
// out at once, and returns their number. The handle must be bound or connected.
// It needs libuv 1.50.
func (u *UDP) TrySendBatch(datagrams []Datagram) (sent int, err error) {
	const op = "uv_udp_try_send2"
	if err := uverr.Require(op, 50); err != nil {
		return 0, err
	}
	if len(datagrams) == 0 {
		return 0, uverr.Err(op, "", libuv.EINVAL)
	}
	// Given more than one system call's worth, libuv skips some.
	for batch := range slices.Chunk(datagrams, maxBatch) {
		count, err := u.trySendBatch(op, batch)
		sent += count
		if sent == 0 {
			return 0, err
		}
		if count < len(batch) {
			break // as in C, an error that follows progress is for the next call
		}
	}
	return sent, nil
}

func (u *UDP) trySendBatch(op string, batch []Datagram) (int, error) {
	// C gets pointers that point to pointers, so all but the data is C's memory.
	type arguments struct {
		buffers   [maxBatch]C.uv_buf_t
		sockaddrs [maxBatch]native.Sockaddr
		bufs      [maxBatch]*C.uv_buf_t
		counts    [maxBatch]C.uint
		to        [maxBatch]*C.struct_sockaddr
	}
	var memory native.Strings
	defer memory.Free()
	var pinner runtime.Pinner
	defer pinner.Unpin()
	a := (*arguments)(memory.Zeroed(int(unsafe.Sizeof(arguments{}))))
	for i, d := range batch {
		var err error
		a.to[i], err = destination(op, &a.sockaddrs[i], d.Addr)
		if err != nil {
			return 0, err
		}
		if len(d.Data) > 0 {
			pinner.Pin(&d.Data[0])
			data, size := bytesOf(d.Data)
			a.buffers[i].base, a.buffers[i].len = data, C.gouv_length(size) //nolint:unconvert // narrower on Windows
		}
		a.bufs[i], a.counts[i] = &a.buffers[i], 1
	}
	var sent C.int
	err := u.do(op, func() C.int {
		sent = C.uv_udp_try_send2(u.udp(), C.uint(len(batch)), &a.bufs[0], &a.counts[0], &a.to[0], 0)
		return sent
	})
	return int(max(sent, 0)), err
}

// SendQueue wraps uv_udp_get_send_queue_count and uv_udp_get_send_queue_size: the
// sends that have yet to complete, and their bytes.
func (u *UDP) SendQueue() (count, bytes int) {
	u.inspect("uv_udp_get_send_queue_size", func() {
		count, bytes = int(C.uv_udp_get_send_queue_count(u.udp())), int(C.uv_udp_get_send_queue_size(u.udp()))
	})
	return count, bytes
}

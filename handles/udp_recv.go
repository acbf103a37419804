package handles

// #include "uv_handles.h"
import "C"

import (
	"bytes"
	"cmp"
	"net/netip"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
)

// A Datagram is one UDP packet.
type Datagram struct {
	Data []byte
	// Addr is the sender, or the destination. It is zero for one that is sent on
	// a connected handle.
	Addr netip.AddrPort
	// Truncated is UV_UDP_PARTIAL: the buffer was too small, and the rest is lost.
	Truncated bool
}

// batchBuffer is the one buffer that all of a loop's batching handles read into.
type batchBuffer []byte

// maxBatch is how many datagrams libuv passes to one system call.
const maxBatch = 20

// RecvStart wraps uv_udp_recv_start. onRecv gets a datagram, whose data may be
// empty and is valid until it returns, or an error, after which receiving goes on.
func (u *UDP) RecvStart(onRecv func(Datagram, error)) error { return u.recvStart(nil, onRecv) }

// RecvStartInto is RecvStart with libuv's allocation callback: just before each read,
// allocate returns the buffer to fill. The datagram's data is then that buffer, cut to
// size, and onRecv may keep it. So it also runs with no address and no bytes, to hand back
// a buffer that was not needed.
//
// A handle that receives in batches takes 64 KiB of the buffer for each datagram, and
// hands it back after the last. A buffer with no room for one gives [libuv.ENOBUFS].
// From allocate until onRecv, Close and RecvStop return [libuv.EBUSY].
func (u *UDP) RecvStartInto(allocate func(suggested int) []byte, onRecv func(Datagram, error)) error {
	if allocate == nil {
		return uverr.Refuse("uv_udp_recv_start", libuv.ErrNilCallback)
	}
	return u.recvStart(allocate, onRecv)
}

func (u *UDP) recvStart(allocate func(int) []byte, onRecv func(Datagram, error)) error {
	const op = "uv_udp_recv_start"
	if onRecv == nil {
		return uverr.Refuse(op, libuv.ErrNilCallback)
	}
	return u.do(op, func() C.int {
		var buffer *C.char
		var size C.size_t
		if allocate == nil {
			buffer, size = u.recvBuffer()
		}
		status := C.gouv_udp_recv_start(u.udp(), buffer, size)
		if status < 0 {
			return status
		}
		u.onRecv = onRecv
		if allocate != nil {
			u.allocator = cmp.Or(u.allocator, new(allocator)) // the old one may hold the buffer of the batch under way
		}
		if u.allocator != nil {
			u.allocator.allocate = allocate
		}
		return 0
	})
}

func (u *UDP) recvBuffer() (*C.char, C.size_t) {
	if u.Batching() {
		return bufferOf[batchBuffer](u.object.Loop(), maxBatch*readBufferSize)
	}
	return bufferOf[readBuffer](u.object.Loop(), readBufferSize)
}

func (u *UDP) event(event core.Event) {
	if event.Detail == C.GOUV_ALLOCATE {
		least := 1
		if u.Batching() {
			least = readBufferSize // with less, libuv would read nothing for ever
		}
		u.provideBuffer(u.allocator, event, least)
		return
	}
	d := Datagram{Truncated: event.Detail&C.UV_UDP_PARTIAL != 0}
	if event.Status >= 0 {
		d.Data, d.Addr = unsafe.Slice((*byte)(event.Data), event.Status), native.AddrPort(event.Extra)
	}
	if u.allocator != nil {
		u.allocating = false
		switch {
		case event.Detail&C.UV_UDP_MMSG_CHUNK == 0:
			d.Data = callersBuffer(u.takeBuffer(u.allocator), event, d.Data)
		case u.allocator.allocate != nil && !u.allocator.holds(event.Data):
			d.Data = bytes.Clone(d.Data) // the batch was read into the loop's buffer, before RecvStartInto
		}
	}
	u.onRecv(d, uverr.Err("uv_udp_recv_start", "", event.Status))
}

// callersBuffer returns data with the capacity of the buffer that it was read into, unless
// that was the loop's.
func callersBuffer(provided []byte, event core.Event, data []byte) []byte {
	if event.Data == nil || event.Data == unsafe.Pointer(unsafe.SliceData(provided)) {
		return provided[:len(data)]
	}
	return data
}

// RecvStop wraps uv_udp_recv_stop.
func (u *UDP) RecvStop() error {
	return u.do("uv_udp_recv_stop", func() C.int {
		if u.aboutToRead() {
			return C.UV_EBUSY
		}
		return C.gouv_udp_recv_stop(u.udp())
	})
}

// Batching wraps uv_udp_using_recvmmsg.
func (u *UDP) Batching() (batching bool) {
	u.inspect("uv_udp_using_recvmmsg", func() { batching = C.uv_udp_using_recvmmsg(u.udp()) != 0 })
	return batching
}

func (u *UDP) afterClose() {
	u.fdHandle.afterClose()
	if u.allocator != nil {
		u.takeBuffer(u.allocator)
	}
	u.onRecv, u.allocator = nil, nil
	u.retainForQueuedSends()
}

package handles

// #include "uv.h"
import "C"

import (
	"cmp"
	"errors"
	"math"
	"net/netip"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
)

// A Socket is a [*TCP], a [*Pipe] or a [*UDP]: a handle that can be accepted, or
// passed to another process.
type Socket interface {
	libuv.Handle
	socket() *fdHandle
}

var (
	errNilHandle    = errors.New("nil handle")
	errOtherLoop    = errors.New("the other handle belongs to another loop")
	errUnknownFlags = errors.New("unknown flags")
	errOutOfRange   = errors.New("the number is out of range")
)

// checkOther checks the second handle of a call on loop. The call must then make sure that it
// is still open.
func checkOther(op string, loop *libuv.Loop, other *fdHandle) error {
	switch {
	case other == nil:
		return uverr.Refuse(op, errNilHandle)
	case other.Loop() != loop:
		return uverr.Refuse(op, errOtherLoop)
	}
	return nil
}

func fdHandleOf(s Socket) *fdHandle {
	if s == nil {
		return nil
	}
	return s.socket()
}

// doWithHandle is do for a call that also uses another handle of the same loop.
func (h *handle) doWithHandle(op string, other *fdHandle, call func() C.int) (err error) {
	if err := checkOther(op, h.Loop(), other); err != nil {
		return err
	}
	refusal := other.object.Do(op, func() libuv.Errno {
		err = h.do(op, call)
		return 0
	})
	if errors.Is(refusal, libuv.ErrClosed) {
		return closedError(op, libuv.EBADF)
	}
	return cmp.Or(refusal, err)
}

// doWithAddress is do for a C call that takes an address, which it must not keep.
func (h *handle) doWithAddress(op string, address netip.AddrPort, call func(*C.struct_sockaddr) C.int) error {
	var sockaddr native.Sockaddr
	if err := sockaddr.Set(op, address); err != nil {
		return err
	}
	return atAddress(h.do(op, func() C.int { return call((*C.struct_sockaddr)(sockaddr.Ptr())) }), address)
}

func atAddress(err error, address netip.AddrPort) error {
	if err == nil || !address.IsValid() {
		return err
	}
	return uverr.At(err, address.String())
}

// An addressBuffer is where libuv puts a socket's address. A loop has one, as what is passed
// to C would otherwise be allocated for each call.
type addressBuffer struct {
	sockaddr native.Sockaddr
	size     C.int
}

// address makes a C call that fills in an address.
func (h *handle) address(op string, read func(*C.struct_sockaddr, *C.int) C.int) (address netip.AddrPort, err error) {
	err = h.do(op, func() C.int {
		buffer := core.Shared[addressBuffer](h.object.Loop())
		*buffer = addressBuffer{size: native.SockaddrSize}
		status := read((*C.struct_sockaddr)(buffer.sockaddr.Ptr()), &buffer.size)
		address = native.AddrPort(buffer.sockaddr.Ptr())
		return status
	})
	return address, err
}

// doWithInt is do for a C call that takes a number from least up.
func (h *handle) doWithInt(op string, value, least int, call func(C.int) C.int) error {
	if value < least || value > math.MaxInt32 {
		return uverr.Refuse(op, errOutOfRange)
	}
	return h.do(op, func() C.int { return call(C.int(value)) })
}

// SendBufferSize wraps uv_send_buffer_size: it sets the size of a socket's
// buffer in the kernel, unless bytes is zero, and returns the size. Linux doubles
// what it is given.
func (f *fdHandle) SendBufferSize(bytes int) (int, error) {
	return f.bufferSize("uv_send_buffer_size", bytes, func(size *C.int) C.int { return C.uv_send_buffer_size(f.native(), size) })
}

// RecvBufferSize wraps uv_recv_buffer_size. It is SendBufferSize for the other
// direction.
func (f *fdHandle) RecvBufferSize(bytes int) (int, error) {
	return f.bufferSize("uv_recv_buffer_size", bytes, func(size *C.int) C.int { return C.uv_recv_buffer_size(f.native(), size) })
}

func (f *fdHandle) bufferSize(op string, bytes int, access func(*C.int) C.int) (int, error) {
	var size C.int
	err := f.doWithInt(op, bytes, 0, func(wanted C.int) C.int {
		if status := access(&wanted); status < 0 {
			return status
		}
		return access(&size)
	})
	return int(size), err
}

// checkFlags refuses unknown flags, and newer ones before libuv 1.minor.
func checkFlags[F ~uint](op string, flags, old, newer F, minor int) error {
	switch {
	case flags&^(old|newer) != 0:
		return uverr.Refuse(op, errUnknownFlags)
	case flags&newer != 0:
		return uverr.Require(op, minor)
	}
	return nil
}

package handles

// #include "uv.h"
import "C"

import (
	"net/netip"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/reqs"
)

// prepare is [native.Request.Prepare] for a request on an open handle.
func (h *handle) prepare(r *native.Request, op string, payload *native.Payload, completion native.Completion) (native.Memory, error) {
	if err := h.object.Enter(op); err != nil {
		return native.Memory{}, h.closingResult(op, err)
	}
	defer h.object.Loop().Leave()
	return r.Prepare(h.Loop(), op, payload, completion)
}

// A socketRequest is a write, a shutdown, a connect or a UDP send.
type socketRequest struct {
	native.Request
	op   string
	to   netip.AddrPort
	done func(error) // may be nil

	// translate is nil, unless libuv's status is not the request's real result.
	translate func(libuv.Errno) libuv.Errno
}

func (r *socketRequest) Complete(status libuv.Errno) {
	if r.translate != nil {
		status = r.translate(status)
	}
	done := r.done
	r.done, r.translate = nil, nil
	if done != nil {
		done(atAddress(uverr.Err(r.op, "", status), r.to))
	}
}

// started takes the status of the C call that follows prepare, and returns the request or its
// error.
func (r *socketRequest) started(m native.Memory, status C.int) (*native.Request, error) {
	if err := r.Started(r.op, m, libuv.Errno(status)); err != nil {
		return nil, atAddress(err, r.to)
	}
	return &r.Request, nil
}

// connect starts a connect request, which is laid out as payload says.
func (s *stream) connect(
	op, address string, payload *native.Payload, start func(*socketRequest, native.Memory) C.int, done func(error),
) (*reqs.Connect, error) {
	r := &socketRequest{op: op, done: func(err error) {
		s.connecting = false
		if done != nil {
			done(uverr.At(err, address))
		}
	}}
	m, err := s.prepare(&r.Request, op, payload, r)
	var status C.int
	switch {
	case err != nil:
		return nil, err
	case s.connecting:
		status = C.UV_EALREADY
	case s.listening() && s.kind == libuv.TCPHandle:
		status = C.UV_EISCONN
	// After a read or a write, libuv may stop waiting for the socket to be writable.
	case s.listening() || s.written || s.object.Loop().Firing() == &s.object:
		status = C.UV_EINVAL
	default:
		status = s.noteUse(start(r, m))
		s.connecting = status == 0
	}
	request, err := r.started(m, status)
	return (*reqs.Connect)(request), uverr.At(err, address)
}

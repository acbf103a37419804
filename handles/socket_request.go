package handles

// #include "uv.h"
import "C"

import (
	"net/netip"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/reqs"
)

// prepare is [native.Request.Prepare] for a request on an open handle.
func (h *handle) prepare(r *native.Request, op string, payload *native.Payload, completion native.Completion) (native.Memory, error) {
	if err := h.object.Enter(op); err != nil {
		return native.Memory{}, err
	}
	defer h.object.Loop().Leave()
	return r.Prepare(h.Loop(), op, payload, completion)
}

// An outgoing request is a write, a shutdown, a connect or a UDP send.
type outgoing struct {
	native.Request
	op   string
	to   netip.AddrPort
	done func(error) // may be nil
}

func (r *outgoing) Complete(status libuv.Errno) {
	done := r.done
	if r.done = nil; done != nil {
		done(atAddress(core.Err(r.op, "", status), r.to))
	}
}

// started takes the status of the C call that follows prepare.
func (r *outgoing) started(m native.Memory, status C.int) (*native.Request, error) {
	if err := r.Started(r.op, m, libuv.Errno(status)); err != nil {
		return nil, atAddress(err, r.to)
	}
	return &r.Request, nil
}

// connect starts a connect request. A pipe's name is its address, and is laid out
// as the request's first text.
func (s *stream) connect(op, address string, start func(*C.uv_connect_t, native.Memory) C.int, done func(error)) (*reqs.Connect, error) {
	if done == nil {
		return nil, core.Refuse(op, libuv.ErrNilCallback)
	}
	r := &outgoing{op: op, done: func(err error) {
		s.connecting = false
		done(core.At(err, address))
	}}
	m, err := s.prepare(&r.Request, op, &native.Payload{Kind: C.UV_CONNECT, Text: [2]string{address}}, r)
	var status C.int
	switch {
	case err != nil:
		return nil, err
	case s.connecting:
		status = C.UV_EALREADY
	case s.listening() || s.written:
		status = C.UV_EINVAL
	default:
		status = s.carried(start((*C.uv_connect_t)(m.Request), m))
		s.connecting = status == 0
	}
	request, err := r.started(m, status)
	return (*reqs.Connect)(request), core.At(err, address)
}

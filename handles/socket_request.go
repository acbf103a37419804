package handles

// #include "uv.h"
import "C"

import (
	"net/netip"
	"runtime"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/reqs"
)

// A socketRequest is a write, a shutdown, a connect or a UDP send.
type socketRequest struct {
	native.Request
	spares *spareRequests
	socketRequestUse
}

// A socketRequestUse is what differs between the uses of a socketRequest.
type socketRequestUse struct {
	ticket *native.Ticket
	op     string
	to     netip.AddrPort
	done   func(error) // may be nil

	// translate is nil, unless libuv's status is not the request's real result.
	translate func(libuv.Errno) libuv.Errno
	checked   checkedSend
}

// prepare is [native.Request.Prepare] for a request on an open handle.
func (h *handle) prepare(op string, payload *native.Payload, done func(error)) (*socketRequest, *native.Memory, error) {
	if err := h.object.Enter(op); err != nil {
		return nil, nil, h.closingResult(op, err)
	}
	loop := h.object.Loop()
	defer loop.Leave()
	r := core.Shared[spareRequests](loop).take()
	r.op, r.done, r.ticket = op, done, native.NewTicket(loop)
	m, err := r.Prepare(h.Loop(), op, payload, r)
	return r, m, err
}

// started takes the status of the C call that follows prepare, and returns the request's
// ticket or its error.
func (r *socketRequest) started(status C.int) (*native.Ticket, error) {
	ticket, to := r.ticket, r.to // once the loop is left, another goroutine may run it
	if err := r.Started(r.op, libuv.Errno(status)); err != nil {
		return nil, atAddress(err, to)
	}
	return ticket, nil
}

func (r *socketRequest) Complete(status libuv.Errno) {
	r.ticket.Finish()
	switch {
	case r.checked.udp != nil:
		status = r.checkSend(status)
	case r.translate != nil:
		status = r.translate(status)
	}
	if r.done != nil {
		r.done(atAddress(uverr.Err(r.op, "", status), r.to))
	}
}

// connect starts a connect request, which is laid out as payload says.
func (s *stream) connect(
	op, address string, payload *native.Payload, start func(*socketRequest, *native.Memory) C.int, done func(error),
) (*reqs.Connect, error) {
	r, m, err := s.prepare(op, payload, func(err error) {
		s.connecting = false
		s.carriesData = s.carriesData || err == nil || runtime.GOOS == "windows" // where even a failure makes it a client
		if done != nil {
			done(uverr.At(err, address))
		}
	})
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
		status = start(r, m)
		s.connecting = status == 0
	}
	ticket, err := r.started(status)
	return (*reqs.Connect)(ticket), uverr.At(err, address)
}

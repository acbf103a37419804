package reqs

import (
	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
)

// request is embedded in every request that runs on the pool.
type request struct {
	state native.Request
}

func (r *request) submit(
	loop *libuv.Loop, op string, payload *native.Payload,
	start func(native.Memory) libuv.Errno, completion native.Completion,
) error {
	m, err := r.state.PrepareJob(loop, op, payload, completion)
	if err != nil {
		return err
	}
	return r.state.Started(op, start(*m))
}

// submitted returns r, or nil if it could not be started.
func submitted[R any](r *R, err error) (*R, error) {
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Cancel wraps uv_cancel. If the request is still queued, its callback will get
// [libuv.ECANCELED], or [libuv.EAI_CANCELED] for a name lookup. If it is
// running, over or already cancelled, Cancel returns [libuv.EBUSY].
func (r *request) Cancel() error { return r.state.Cancel() }

// Pending reports whether the request's callback has yet to be called.
func (r *request) Pending() bool { return r.state.Pending() }

// Write is a uv_write_t, which a stream of package handles starts. Closing the
// stream is the only way to cancel it.
type Write native.Ticket

// Pending reports whether the request's callback has yet to be called.
func (r *Write) Pending() bool { return (*native.Ticket)(r).Pending() }

// Connect is a uv_connect_t, started and cancelled as a [Write] is.
type Connect native.Ticket

// Pending reports whether the request's callback has yet to be called.
func (r *Connect) Pending() bool { return (*native.Ticket)(r).Pending() }

// Shutdown is a uv_shutdown_t, started and cancelled as a [Write] is.
type Shutdown native.Ticket

// Pending reports whether the request's callback has yet to be called.
func (r *Shutdown) Pending() bool { return (*native.Ticket)(r).Pending() }

// UDPSend is a uv_udp_send_t, started and cancelled as a [Write] is.
type UDPSend native.Ticket

// Pending reports whether the request's callback has yet to be called.
func (r *UDPSend) Pending() bool { return (*native.Ticket)(r).Pending() }

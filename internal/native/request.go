package native

/*
#cgo nocallback gouv_req_free
#include "uv.h"
*/
import "C"

import (
	"runtime"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/pool"
	"github.com/go-libuv/libuv/internal/uverr"
)

// A Request is the state that every type of request has.
type Request struct {
	object     core.Object
	pinner     runtime.Pinner
	completion Completion
}

// A Completion receives a request's status. It is usually the value that the
// request is part of, which keeps a request to one allocation.
type Completion interface{ Complete(status libuv.Errno) }

// CompletionFunc is a function as a [Completion].
type CompletionFunc func(status libuv.Errno)

// Complete calls fn.
func (fn CompletionFunc) Complete(status libuv.Errno) { fn(status) }

// Prepare enters the loop and lays the payload out. Unless it fails, the caller
// must make the C call that starts the request, and pass its status to Started.
func (r *Request) Prepare(loop *libuv.Loop, op string, payload *Payload, completion Completion) (Memory, error) {
	r.object.Last, r.completion = (*lastCallback)(r), completion
	id, err := r.object.Reserve((*core.Loop)(loop), op)
	if err != nil {
		return Memory{}, err
	}
	m, ok := payload.layOut(id, &r.pinner)
	if !ok {
		return m, r.Started(op, m, libuv.ENOMEM)
	}
	m.Loop = r.object.Loop().Ptr()
	return m, nil
}

// PrepareJob is [Request.Prepare] for a request that runs on the pool.
func (r *Request) PrepareJob(loop *libuv.Loop, op string, payload *Payload, completion Completion) (Memory, error) {
	if err := pool.Start(op); err != nil {
		return Memory{}, err
	}
	return r.Prepare(loop, op, payload, completion)
}

// Started takes the status of the C call that follows Prepare, and leaves the loop. Unless it
// returns an error, the completion will be called, once.
func (r *Request) Started(op string, m Memory, status libuv.Errno) error {
	defer r.object.Loop().Leave()
	if status < 0 && m.Request != nil {
		C.gouv_req_free((*C.uv_req_t)(m.Request))
		r.pinner.Unpin()
	}
	return r.object.Commit(op, m.Request, status)
}

// Pin keeps C's pointer to a Go value valid until the request completes.
func (r *Request) Pin(pointer unsafe.Pointer) { r.pinner.Pin(pointer) }

// lastCallback keeps Finish out of a Request's own methods.
type lastCallback Request

func (r *lastCallback) Finish(status libuv.Errno) {
	completion := r.completion
	r.completion = nil
	if !r.object.Lost() {
		r.pinner.Unpin()
	}
	completion.Complete(status)
}

// Ptr returns the C request, which is valid until its completion returns.
func (r *Request) Ptr() unsafe.Pointer { return r.object.Ptr() }

// Lost is [core.Object.Lost].
func (r *Request) Lost() bool { return r.object.Lost() }

// Cancel wraps uv_cancel.
func (r *Request) Cancel() error { return r.object.Cancel() }

// Pending reports whether the completion has yet to be called.
func (r *Request) Pending() bool {
	return uverr.Must(r.object.Inspect("Pending", func() libuv.Errno { return 0 }))
}

package native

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
	memory     Memory
	pinner     runtime.Pinner
	completion Completion
}

// maxRecycledSize is the most C memory that a request keeps between uses.
const maxRecycledSize = 2 * maxCopy

// A Completion receives a request's status. It is usually the value that the
// request is part of, which keeps a request to one allocation. If it is also a
// [core.Recycler], it is offered each request that is small enough.
type Completion interface{ Complete(status libuv.Errno) }

// CompletionFunc is a function as a [Completion].
type CompletionFunc func(status libuv.Errno)

// Complete calls fn.
func (fn CompletionFunc) Complete(status libuv.Errno) { fn(status) }

// Prepare enters the loop and lays the payload out. Unless it fails, the caller
// must make the C call that starts the request, and pass its status to Started.
func (r *Request) Prepare(loop *libuv.Loop, op string, payload *Payload, completion Completion) (*Memory, error) {
	r.object.Last, r.completion = (*lastCallback)(r), completion
	id, err := r.object.Reserve((*core.Loop)(loop), op)
	if err != nil {
		r.Free()
		return nil, err
	}
	m := &r.memory
	ok := payload.layOut(m, id, &r.pinner)
	if !ok {
		return nil, r.Started(op, libuv.ENOMEM)
	}
	m.Loop = r.object.Loop().Ptr()
	return m, nil
}

// PrepareJob is [Request.Prepare] for a request that runs on the pool.
func (r *Request) PrepareJob(loop *libuv.Loop, op string, payload *Payload, completion Completion) (*Memory, error) {
	if err := pool.Start(op); err != nil {
		return nil, err
	}
	return r.Prepare(loop, op, payload, completion)
}

// Started takes the status of the C call that follows Prepare, and leaves the loop. Unless it
// returns an error, the completion will be called, once.
func (r *Request) Started(op string, status libuv.Errno) error {
	defer r.object.Loop().Leave()
	if status < 0 {
		r.Free()
		r.pinner.Unpin()
	}
	return r.object.Commit(op, r.memory.Request, status)
}

type lastCallback Request

func (r *lastCallback) Finish(status libuv.Errno) {
	if !r.object.Lost() {
		r.pinner.Unpin()
	}
	r.completion.Complete(status)
}

func (r *lastCallback) Recycle() (kept bool) {
	recycler, ok := r.completion.(core.Recycler)
	r.completion = nil // users may keep the request
	return ok && r.memory.size <= maxRecycledSize && recycler.Recycle()
}

// Reset readies a request that is being recycled for another Prepare. It keeps its C memory
// for that, or until Free.
func (r *Request) Reset() { r.object = core.Object{} }

// Free frees the C memory of a request that libuv does not have.
func (r *Request) Free() { r.memory.free() }

// Memory returns what Prepare has laid out.
func (r *Request) Memory() *Memory { return &r.memory }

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

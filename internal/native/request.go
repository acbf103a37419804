package native

/*
#cgo nocallback gouv_req_new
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
	"github.com/go-libuv/libuv/internal/registry"
	"github.com/go-libuv/libuv/internal/uverr"
)

// A Payload is what libuv uses for as long as a request lasts.
type Payload struct {
	Kind    int // a uv_req_type
	Text    [2]string
	Buffers [][]byte
	Filled  bool // libuv writes to the buffers, so a copy would not do
	Scratch int  // bytes for the caller, directly after the request
}

// Memory is a C request with its payload laid out after it.
type Memory struct {
	Loop             unsafe.Pointer // nil for a synchronous call
	Request, Scratch unsafe.Pointer
	Text             [2]unsafe.Pointer
	Buffers          unsafe.Pointer // at least one uv_buf_t
	Count            uint32
}

const (
	// Up to here, a copy costs less than pinning.
	maxCopy = 2 << 10
	// MaxBuffer is the most that one uv_buf_t is given, as its length has 32 bits
	// in places.
	MaxBuffer = 1 << 30
)

var requestSizes = func() (sizes [C.UV_REQ_TYPE_MAX]int) {
	for kind := C.UV_REQ; kind <= C.UV_RANDOM; kind++ {
		sizes[kind] = int(C.gouv_req_size(C.uv_req_type(kind)))
	}
	return sizes
}()

// layOut allocates the request. It leaves out empty buffers, after which libuv
// waits for a descriptor that it may not be able to poll.
func (p *Payload) layOut(id registry.ID, pinner *runtime.Pinner) (m Memory, ok bool) {
	count, total := 0, 0
	for _, buffer := range p.Buffers {
		count, total = count+(len(buffer)+MaxBuffer-1)/MaxBuffer, total+len(buffer)
	}
	copied := !p.Filled && total <= maxCopy
	if copied {
		count = 1
	} else {
		count, total = max(count, 1), 0
	}
	buffersAt := requestSizes[p.Kind] + (p.Scratch+7)&^7
	bytesAt := buffersAt + count*C.sizeof_uv_buf_t
	size := bytesAt + total + len(p.Text[0]) + len(p.Text[1]) + 2

	m.Request = unsafe.Pointer(C.gouv_req_new(C.uv_req_type(p.Kind), C.uintptr_t(id), C.size_t(size)))
	if m.Request == nil {
		return m, false
	}
	m.Scratch, m.Buffers, m.Count = unsafe.Add(m.Request, requestSizes[p.Kind]), unsafe.Add(m.Request, buffersAt), uint32(count)
	// The write barrier reads what a pointer replaces, so that must not be garbage.
	all := unsafe.Slice((*byte)(m.Request), size)
	clear(all[requestSizes[p.Kind]:bytesAt])
	descriptors, rest := unsafe.Slice((*C.uv_buf_t)(m.Buffers), count), all[bytesAt:]

	descriptors[0].base, descriptors[0].len = (*C.char)(unsafe.Pointer(&rest[0])), C.gouv_length(total)
	for _, buffer := range p.Buffers {
		if copied {
			rest = rest[copy(rest, buffer):]
			continue
		}
		for ; len(buffer) > 0; descriptors = descriptors[1:] {
			length := min(len(buffer), MaxBuffer)
			pinner.Pin(&buffer[0])
			descriptors[0].base, descriptors[0].len = (*C.char)(unsafe.Pointer(&buffer[0])), C.gouv_length(length)
			buffer = buffer[length:]
		}
	}
	for i, text := range p.Text {
		m.Text[i], rest[len(text)] = unsafe.Pointer(&rest[0]), 0
		rest = rest[copy(rest, text)+1:]
	}
	return m, true
}

// With lays the payload out for one synchronous call.
func (p *Payload) With(call func(Memory) libuv.Errno) libuv.Errno {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	m, ok := p.layOut(0, &pinner)
	if !ok {
		return libuv.ENOMEM
	}
	defer C.gouv_req_free((*C.uv_req_t)(m.Request))
	return call(m)
}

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

// Started leaves the loop. Unless it returns an error, the completion will be
// called, once.
func (r *Request) Started(op string, m Memory, status libuv.Errno) error {
	defer r.object.Loop().Leave()
	if status < 0 && m.Request != nil {
		C.gouv_req_free((*C.uv_req_t)(m.Request))
		r.pinner.Unpin()
	}
	return r.object.Settle(op, m.Request, status)
}

// Pin keeps C's pointer to a Go value valid until the request completes.
func (r *Request) Pin(pointer unsafe.Pointer) { r.pinner.Pin(pointer) }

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

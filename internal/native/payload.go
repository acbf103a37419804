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
	"github.com/go-libuv/libuv/internal/registry"
)

// A Payload is the strings and buffers of a request, which libuv uses for as long as that
// lasts.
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

	size int // of the allocation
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

// allocate gives m a zeroed request with id in its data field, in at least size bytes. It uses
// the memory that m has, if that is enough.
func (m *Memory) allocate(kind int, id registry.ID, size int) (ok bool) {
	if size <= m.size {
		clear(unsafe.Slice((*byte)(m.Request), requestSizes[kind]))
		*(*registry.ID)(unsafe.Pointer(&(*C.uv_req_t)(m.Request).data)) = id
		return true
	}
	m.free()
	m.Request = unsafe.Pointer(C.gouv_req_new(C.uv_req_type(kind), C.uintptr_t(id), C.size_t(size)))
	if m.Request == nil {
		return false
	}
	m.size = size
	return true
}

func (m *Memory) free() {
	if m.Request != nil {
		C.gouv_req_free((*C.uv_req_t)(m.Request))
		*m = Memory{}
	}
}

// layOut puts the request in m. It leaves out empty buffers, after which libuv
// waits for a descriptor that it may not be able to poll.
func (p *Payload) layOut(m *Memory, id registry.ID, pinner *runtime.Pinner) (ok bool) {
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

	allocated := m.allocate(p.Kind, id, size)
	if !allocated {
		return false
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
	return true
}

// With lays the payload out for one synchronous call.
func (p *Payload) With(call func(Memory) libuv.Errno) libuv.Errno {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	var m Memory
	ok := p.layOut(&m, 0, &pinner)
	if !ok {
		return libuv.ENOMEM
	}
	defer m.free()
	return call(m)
}

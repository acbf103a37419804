package handles

// #include "uv.h"
import "C"

import (
	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/descriptor"
)

func maxPipeName() int { return C.MAX_PIPENAME_LEN }

// used reports whether it is too late to give a pipe a descriptor. Even a failure to
// connect makes it a connection for good.
func (s *stream) used() bool {
	var name C.char
	return C.uv_pipe_getsockname((*C.uv_pipe_t)(s.object.Ptr()), &name, new(C.size_t(1))) != C.UV_EBADF
}

// canBlock is false of an overlapped pipe, whose blocking writes libuv never completes.
func (s *stream) canBlock() bool {
	return s.kind == libuv.PipeHandle && s.fd() >= 0 && s.adoption.FD > 0 && !descriptor.Overlapped(s.adoption.FD)
}

func (p *Pipe) bind(name *C.char) C.int {
	if p.used() {
		return C.UV_EINVAL
	}
	// Setting the count marks the pipe as a server, and libuv crashes when it closes a server
	// that is not bound. No public call takes the mark back after a failure.
	flags := p.pipe().flags
	if p.instances > 0 {
		C.uv_pipe_pending_instances(p.pipe(), C.int(p.instances))
	}
	status := C.uv_pipe_bind(p.pipe(), name)
	if status < 0 {
		p.pipe().flags = flags
	}
	return status
}

func (p *Pipe) openDescriptor(fd int) C.int {
	if p.ipc && !descriptor.Overlapped(fd) {
		return C.UV_ENOTSUP // libuv asserts it
	}
	return C.uv_pipe_open(p.pipe(), C.uv_file(fd))
}

package handles

// #include "uv.h"
import "C"

import (
	"runtime"
	"syscall"
	"unsafe"

	"github.com/go-libuv/libuv"
)

// Pipe is a uv_pipe_t: a pipe, a FIFO or a Unix stream socket. On Windows it is a pipe,
// and its name looks like \\.\pipe\name.
type Pipe struct {
	stream
	ipc       bool
	instances int32 // zero for libuv's default
}

// NewPipe wraps uv_pipe_init. With ipc, a connected pipe can pass handles; a
// server cannot have it.
func NewPipe(loop *libuv.Loop, ipc bool) (*Pipe, error) {
	p := &Pipe{ipc: ipc}
	return opened(p, p.open(loop, "uv_pipe_init", libuv.PipeHandle, p, func(loop *C.uv_loop_t, h unsafe.Pointer) C.int {
		return C.uv_pipe_init(loop, (*C.uv_pipe_t)(h), flag(ipc))
	}))
}

func (p *Pipe) pipe() *C.uv_pipe_t { return (*C.uv_pipe_t)(p.object.Ptr()) }

func (p *Pipe) base() *stream {
	if p == nil {
		return nil
	}
	return &p.stream
}

func (p *Pipe) socket() *fdHandle { return p.base().asFDHandle() }

// Open wraps uv_pipe_open: the handle takes a descriptor of its own for a pipe, a
// FIFO or a Unix socket. Except on Windows, any other file will do too. One that cannot
// be polled, as a regular file, can only be written to, and that blocks the loop.
func (p *Pipe) Open(file syscall.Conn) error {
	return p.adopt("uv_pipe_open", file, p.openDescriptor)
}

// Listen wraps uv_listen, as [TCP.Listen] does.
func (p *Pipe) Listen(backlog int, onConnection func(error)) error {
	return p.listen(backlog, onConnection)
}

// Accept wraps uv_accept: it takes a server's next connection, or an IPC pipe's
// next handle. client must be new, and of the same loop. It is usually a [*Pipe], or
// what [Pipe.PendingType] says, and on Windows it must be. The error is [libuv.EAGAIN] if
// nothing waits.
func (p *Pipe) Accept(client Socket) error {
	target := fdHandleOf(client)
	return p.doWithHandle("uv_accept", target, func() C.int {
		meant := libuv.PipeHandle
		if p.ipc {
			meant = p.PendingType()
		}
		switch {
		case !p.listening() && p.PendingCount() == 0:
			return C.UV_EAGAIN
		case runtime.GOOS == "windows" && target.kind != meant: // libuv asserts it
			return C.UV_EINVAL
		case p.ipc:
			return p.acceptHandle(target)
		}
		return p.accept(target)
	})
}

// SetPendingInstances wraps uv_pipe_pending_instances, which matters only on
// Windows, and before Bind.
func (p *Pipe) SetPendingInstances(count int) error {
	return p.doWithInt("uv_pipe_pending_instances", count, 1, func(count C.int) C.int {
		p.instances = int32(count)
		return 0
	})
}

// libuv 1.49 follows a null pointer when it looks up the name of a socket that has none.
var chmodCanCrash = libuvBetween(49, 49)

// Chmod wraps uv_pipe_chmod: it opens a bound socket's file to every user, for
// [Readable], [Writable] or both.
func (p *Pipe) Chmod(access Events) error {
	return p.do("uv_pipe_chmod", func() C.int {
		if chmodCanCrash && p.nameless() {
			return C.UV_ENOENT
		}
		return C.uv_pipe_chmod(p.pipe(), C.int(access))
	})
}

func (p *Pipe) nameless() bool {
	name, err := p.LocalName()
	return err == nil && name == ""
}

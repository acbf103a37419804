package handles

// #include "uv.h"
import "C"

import (
	"cmp"
	"errors"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/reqs"
)

// Pipe is a uv_pipe_t: a pipe, a FIFO or a Unix stream socket. On Windows it is a pipe,
// and its name looks like \\.\pipe\name.
type Pipe struct {
	stream
	ipc       bool
	instances int32 // zero for libuv's default
}

var errEmptyName = errors.New("empty name")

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

func (p *Pipe) socket() *filed { return p.base().asFiled() }

// Open wraps uv_pipe_open: the handle takes a descriptor of its own for a pipe, a
// FIFO or a Unix stream socket. See [Guess] for other files.
func (p *Pipe) Open(file syscall.Conn) error {
	return p.adopt("uv_pipe_open", file, p.openDescriptor)
}

// checkName reports whether name is in Linux's abstract namespace.
func checkName(op, name string) (abstract bool, err error) {
	abstract = runtime.GOOS == "linux" && strings.HasPrefix(name, "@")
	switch {
	case name == "":
		return false, core.Refuse(op, errEmptyName)
	case len(name) > maxPipeName:
		return false, core.Err(op, name, libuv.ENAMETOOLONG)
	case abstract:
		err = core.At(core.Require(op+"2", 46), name)
	}
	return abstract, cmp.Or(err, native.CheckText(op, name))
}

// Bind wraps uv_pipe_bind. Closing the handle removes the socket's file.
//
// On Linux, a name that starts with @ is abstract, as in package net. That wraps
// uv_pipe_bind2, and needs libuv 1.46.
func (p *Pipe) Bind(name string) error {
	const op = "uv_pipe_bind"
	abstract, err := checkName(op, name)
	if err != nil {
		return err
	}
	return p.withText(op, name, func(text *C.char) C.int {
		if !abstract {
			return p.bind(text)
		}
		*text = 0
		return C.uv_pipe_bind2(p.pipe(), text, C.size_t(len(name)), 0)
	})
}

// Connect wraps uv_pipe_connect, or for an abstract name uv_pipe_connect2: see
// [Pipe.Bind].
func (p *Pipe) Connect(name string, done func(error)) (*reqs.Connect, error) {
	const op = "uv_pipe_connect"
	abstract, err := checkName(op, name)
	if err != nil {
		return nil, err
	}
	return p.connect(op, name, func(req *C.uv_connect_t, m native.Memory) C.int {
		text, cb := (*C.char)(m.Text[0]), C.uv_connect_cb(C.gouv_after_connect)
		if !abstract {
			C.uv_pipe_connect(req, p.pipe(), text, cb)
			return 0
		}
		*text = 0
		return C.uv_pipe_connect2(req, p.pipe(), text, C.size_t(len(name)), 0, cb)
	}, done)
}

// Listen wraps uv_listen, as [TCP.Listen] does.
func (p *Pipe) Listen(backlog int, onConnection func(error)) error {
	return p.listen(backlog, onConnection)
}

// Accept wraps uv_accept: it takes a server's next connection, or an IPC pipe's
// next handle. client must be new, of the same loop, and of the right type: a
// [*Pipe], or what [Pipe.PendingType] says. The error is [libuv.EAGAIN] if nothing
// waits.
func (p *Pipe) Accept(client Socket) error {
	target := filedOf(client)
	return p.doWith("uv_accept", target, func() C.int {
		switch {
		case !p.ipc && target.kind != libuv.PipeHandle:
			return C.UV_EINVAL
		case !p.ipc:
			return p.accept(target)
		case C.uv_pipe_pending_count(p.pipe()) == 0:
			return C.UV_EAGAIN
		case libuv.HandleType(C.uv_pipe_pending_type(p.pipe())) != target.kind:
			return C.UV_EINVAL
		}
		return p.acceptHandle(target)
	})
}

// SetPendingInstances wraps uv_pipe_pending_instances, which matters only on
// Windows, and before Bind.
func (p *Pipe) SetPendingInstances(count int) error {
	return p.withInt("uv_pipe_pending_instances", count, 1, func(count C.int) C.int {
		p.instances = int32(count)
		return 0
	})
}

// LocalName wraps uv_pipe_getsockname. It is empty for a socket with no name.
func (p *Pipe) LocalName() (string, error) {
	return socketName(p.text("uv_pipe_getsockname", func(buffer *C.char, size *C.size_t) C.int {
		return C.uv_pipe_getsockname(p.pipe(), buffer, size)
	}))
}

// RemoteName wraps uv_pipe_getpeername.
func (p *Pipe) RemoteName() (string, error) {
	return socketName(p.text("uv_pipe_getpeername", func(buffer *C.char, size *C.size_t) C.int {
		return C.uv_pipe_getpeername(p.pipe(), buffer, size)
	}))
}

func socketName(name string, err error) (string, error) {
	if rest, abstract := strings.CutPrefix(name, "\x00"); abstract {
		name = "@" + rest
	}
	return name, err
}

// Chmod wraps uv_pipe_chmod: it opens a bound socket's file to every user, for
// [Readable], [Writable] or both.
func (p *Pipe) Chmod(access Events) error {
	return p.do("uv_pipe_chmod", func() C.int { return C.uv_pipe_chmod(p.pipe(), C.int(access)) })
}

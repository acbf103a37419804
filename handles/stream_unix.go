//go:build unix

package handles

// #include "uv.h"
import "C"

import (
	"syscall"

	"github.com/go-libuv/libuv"
)

// maxPipeName is the longest name that libuv does not cut short. Before 1.48 it needs room
// for a NUL.
func maxPipeName() int {
	const room = len(syscall.RawSockaddrUnix{}.Path)
	if libuv.Version().AtLeast(1, 48) {
		return room
	}
	return room - 1
}

// used reports whether it is too late to give the stream a descriptor.
func (s *stream) used() bool { return s.fd() >= 0 }

func (*stream) canBlock() bool { return true }

func (p *Pipe) bind(name *C.char) C.int { return C.uv_pipe_bind(p.pipe(), name) }

func (p *Pipe) openDescriptor(fd int) C.int { return C.uv_pipe_open(p.pipe(), C.uv_file(fd)) }

//go:build unix

package handles

// #include "uv.h"
import "C"

import "syscall"

const (
	leastBacklog = 0
	// maxPipeName leaves room for the NUL. libuv would cut a longer path short.
	maxPipeName = len(syscall.RawSockaddrUnix{}.Path) - 1
)

// used reports whether it is too late to give the stream a descriptor.
func (s *stream) used() bool { return s.fd() >= 0 }

// hungUp reports whether libuv has closed the descriptor of its own accord.
func (*stream) hungUp() bool { return false }

func (*stream) canBlock() bool { return true }

func (p *Pipe) bind(name *C.char) C.int { return C.uv_pipe_bind(p.pipe(), name) }

func (p *Pipe) openDescriptor(fd int) C.int { return C.uv_pipe_open(p.pipe(), C.uv_file(fd)) }

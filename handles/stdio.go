package handles

// #include "uv.h"
import "C"

import (
	"cmp"
	"errors"
	"slices"
	"syscall"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/descriptor"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Stdio is a uv_stdio_container_t: what one descriptor of a child is. The zero
// value is nothing, or /dev/null among the first three.
type Stdio struct {
	flags  C.uv_stdio_flags
	file   syscall.Conn
	stream *stream
}

// PipeFlags say how an end of a pipe is used.
type PipeFlags uint

// The flags of [CreatePipe].
const (
	ChildReads  PipeFlags = C.UV_READABLE_PIPE
	ChildWrites PipeFlags = C.UV_WRITABLE_PIPE
	// ChildOverlapped matters only on Windows.
	ChildOverlapped PipeFlags = C.UV_NONBLOCK_PIPE
)

var errPipeInUse = errors.New("a pipe to create must be new, and given once")

// CreatePipe has [Spawn] connect a new pipe to the child.
func CreatePipe(pipe *Pipe, flags PipeFlags) Stdio {
	return Stdio{flags: C.UV_CREATE_PIPE | C.uv_stdio_flags(flags), stream: pipe.base()}
}

// InheritFile gives the child a file, which the caller still owns. As the child's
// descriptor 0, 1 or 2, the file becomes blocking.
func InheritFile(file syscall.Conn) Stdio { return Stdio{flags: C.UV_INHERIT_FD, file: file} }

// InheritStream is [InheritFile] for a stream's descriptor. If it becomes
// blocking, close the stream rather than use it further.
func InheritStream(s Stream) Stdio {
	stdio := Stdio{flags: C.UV_INHERIT_STREAM}
	if s != nil {
		stdio.stream = s.base()
	}
	return stdio
}

// withStdio fills in the containers from the last to the first, and calls spawn
// while every file is held open. Whatever could make libuv fail after its fork is
// refused here.
func withStdio(op string, loop *libuv.Loop, all []Stdio, containers *C.uv_stdio_container_t, spawn func() error) (err error) {
	if len(all) == 0 {
		return spawn()
	}
	last := len(all) - 1
	stdio, container := all[last], &unsafe.Slice(containers, len(all))[last]
	rest := func() error { return withStdio(op, loop, all[:last], containers, spawn) }
	container.flags = stdio.flags

	creates := stdio.flags&^C.uv_stdio_flags(ChildReads|ChildWrites|ChildOverlapped) == C.UV_CREATE_PIPE
	switch {
	case stdio.flags == C.UV_IGNORE:
		return rest()
	case stdio.flags == C.UV_INHERIT_FD:
		return descriptor.Control(op, stdio.file, func(fd int) error {
			*(*C.int)(unsafe.Pointer(&container.data)) = C.int(fd)
			return rest()
		})
	case stdio.flags != C.UV_INHERIT_STREAM && !creates:
		return uverr.Refuse(op, errUnknownFlags)
	}
	if err := checkOther(op, loop, stdio.stream.asFDHandle()); err != nil {
		return err
	}
	refusal := stdio.stream.do(op, func() C.int {
		*(*unsafe.Pointer)(unsafe.Pointer(&container.data)) = stdio.stream.object.Ptr()
		repeated := slices.ContainsFunc(all[:last], func(other Stdio) bool { return other.stream == stdio.stream })
		switch {
		case creates && (stdio.stream.used() || repeated || stdio.stream.connecting):
			err = uverr.Refuse(op, errPipeInUse)
		case !creates && stdio.stream.fd() < 0:
			return C.UV_EINVAL
		default:
			err = rest()
		}
		return 0
	})
	return cmp.Or(refusal, err)
}

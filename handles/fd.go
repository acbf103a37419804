package handles

import (
	"syscall"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

// FD is a bare descriptor, or on Windows a socket or a HANDLE, as a [syscall.Conn]. It is
// for a number that a C library owns: unlike [os.NewFile], it never closes it.
type FD uintptr

// SyscallConn returns what a handle's does: a connection that cannot wait.
func (fd FD) SyscallConn() (syscall.RawConn, error) {
	return rawConn(func() (uintptr, error) { return uintptr(fd), nil }), nil
}

// A rawConn is a [syscall.RawConn] for the descriptor that it returns.
type rawConn func() (uintptr, error)

func (c rawConn) Control(fn func(fd uintptr)) error {
	if fn == nil {
		return uverr.Refuse("Control", libuv.ErrNilCallback)
	}
	fd, err := c()
	if err == nil {
		fn(fd)
	}
	return err
}

func (c rawConn) Read(fn func(fd uintptr) (done bool)) error  { return c.once("Read", fn) }
func (c rawConn) Write(fn func(fd uintptr) (done bool)) error { return c.once("Write", fn) }

func (c rawConn) once(op string, fn func(fd uintptr) (done bool)) error {
	if fn == nil {
		return uverr.Refuse(op, libuv.ErrNilCallback)
	}
	fd, err := c()
	if err != nil {
		return err
	}
	done := fn(fd)
	if !done {
		return uverr.Err(op, "", libuv.EAGAIN)
	}
	return nil
}

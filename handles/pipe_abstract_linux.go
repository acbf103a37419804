package handles

// #include "uv.h"
import "C"

import (
	"strings"

	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/descriptor"
	"github.com/go-libuv/libuv/internal/native"
)

// libuvSupportsName reports whether the running libuv gets an abstract name right. Before 1.46 it
// has none, and then pads them with NULs. The binding makes the socket itself for the others.
func libuvSupportsName(name string) bool {
	switch {
	case name == "":
		return libuv.Version().AtLeast(1, 49)
	case strings.Contains(name[1:], "\x00"):
		return libuv.Version().AtLeast(1, 51)
	}
	return libuv.Version().AtLeast(1, 48)
}

func (p *Pipe) bindAbstract(name string) C.int {
	switch {
	case libuvSupportsName(name):
		return C.uv_pipe_bind2(p.pipe(), cText(name), C.size_t(len(name)), 0)
	case p.fd() >= 0:
		return C.UV_EINVAL
	}
	return p.withSocket(name, unix.Bind)
}

func (p *Pipe) connectAbstract(r *socketRequest, m *native.Memory, name string) C.int {
	if libuvSupportsName(name) {
		return C.uv_pipe_connect2((*C.uv_connect_t)(m.Request), p.pipe(), (*C.char)(m.Text[0]), C.size_t(len(name)), 0,
			C.uv_connect_cb(C.gouv_after_connect))
	}
	status := p.withSocket(name, unix.Connect) // which never waits on a Unix socket
	// As in C, a handle that already had a socket does not become writable.
	if status < 0 || !p.IsWritable() {
		return p.reportConnect(r, m, libuv.Errno(status))
	}
	r.translate = func(libuv.Errno) libuv.Errno {
		if p.IsClosing() {
			return libuv.ECANCELED
		}
		return 0
	}
	return p.writeNothing(m)
}

// withSocket makes a call on the handle's socket, or else on a new one, which the handle
// gets if the call succeeds.
func (p *Pipe) withSocket(name string, call func(fd int, address unix.Sockaddr) error) C.int {
	address := &unix.SockaddrUnix{}
	if name != "" {
		address.Name = "@" + name[1:]
	}
	if fd := p.fd(); fd >= 0 {
		return statusOf(call(fd, address))
	}
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return statusOf(err)
	}
	status := statusOf(call(fd, address))
	if status == 0 {
		status = p.openDescriptor(fd)
	}
	if status < 0 {
		descriptor.Close(fd)
	}
	return status
}

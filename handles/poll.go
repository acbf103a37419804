package handles

// #include "uv.h"
import "C"

import (
	"runtime"
	"syscall"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/descriptor"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Poll is a uv_poll_t: it tells when a descriptor is ready, and leaves the
// reading and writing to its user.
type Poll struct {
	fdHandle
	onReady func(Events, error)
}

// Events is a set of uv_poll_event.
type Events uint

// The events.
const (
	Readable     Events = C.UV_READABLE
	Writable     Events = C.UV_WRITABLE
	Disconnected Events = C.UV_DISCONNECT
	Prioritized  Events = C.UV_PRIORITIZED
)

// NewPoll wraps uv_poll_init, which makes the file non-blocking for good. For a bare
// number, as from a C library, pass an [FD].
//
// The handle watches a descriptor of its own, which keeps the file open until Close. A
// regular file gives [libuv.EPERM]. Windows can poll only sockets.
func NewPoll(loop *libuv.Loop, file syscall.Conn) (*Poll, error) {
	if runtime.GOOS == "windows" {
		return NewSocketPoll(loop, file)
	}
	return newPoll(loop, "uv_poll_init", file, func(loop *C.uv_loop_t, poll *C.uv_poll_t, fd int) C.int {
		return C.uv_poll_init(loop, poll, C.int(fd))
	})
}

// NewSocketPoll wraps uv_poll_init_socket: it is [NewPoll] for a socket.
func NewSocketPoll(loop *libuv.Loop, socket syscall.Conn) (*Poll, error) {
	return newPoll(loop, "uv_poll_init_socket", socket, func(loop *C.uv_loop_t, poll *C.uv_poll_t, fd int) C.int {
		return C.uv_poll_init_socket(loop, poll, C.uv_os_sock_t(fd))
	})
}

func newPoll(loop *libuv.Loop, op string, file syscall.Conn, init func(*C.uv_loop_t, *C.uv_poll_t, int) C.int) (*Poll, error) {
	adoption, err := descriptor.AdoptNonblocking(op, file)
	if err != nil {
		return nil, err
	}
	p := new(Poll)
	p.adoption = adoption
	err = p.open(loop, op, libuv.PollHandle, p, func(loop *C.uv_loop_t, h unsafe.Pointer) C.int {
		return init(loop, (*C.uv_poll_t)(h), adoption.FD)
	})
	if err != nil {
		adoption.Close()
	}
	return opened(p, err)
}

func (p *Poll) poll() *C.uv_poll_t { return (*C.uv_poll_t)(p.object.Ptr()) }

// Start wraps uv_poll_start. onReady runs in every turn while one of the events
// holds, or once with an error, which stops the handle. Starting an active handle
// changes its events and callback. With a nil one, the first event stops the handle.
func (p *Poll) Start(events Events, onReady func(Events, error)) error {
	const op = "uv_poll_start"
	if events&^(Readable|Writable|Disconnected|Prioritized) != 0 {
		return uverr.Refuse(op, errUnknownFlags)
	}
	return p.do(op, func() C.int {
		p.onReady = onReady
		return C.uv_poll_start(p.poll(), C.int(events), C.uv_poll_cb(C.gouv_on_poll))
	})
}

// Stop wraps uv_poll_stop.
func (p *Poll) Stop() error {
	return p.do("uv_poll_stop", func() C.int { return C.uv_poll_stop(p.poll()) })
}

func (p *Poll) event(event core.Event) {
	if p.onReady == nil {
		uverr.Must(p.Stop())
		return
	}
	p.onReady(Events(event.Detail), uverr.Err("uv_poll_start", "", event.Status))
}

func (p *Poll) afterClose() { p.adoption.Close() }

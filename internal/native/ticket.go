package native

import (
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/uverr"
)

// A Ticket is what users hold of a socket's request, whose own state is used again.
type Ticket struct {
	loop    *core.Loop
	pending bool
}

// NewTicket returns one that is pending.
func NewTicket(loop *core.Loop) *Ticket { return &Ticket{loop, true} }

// Finish precedes the request's callback.
func (t *Ticket) Finish() { t.pending = false }

// Pending reports whether the request's callback has yet to be called.
func (t *Ticket) Pending() (pending bool) {
	uverr.Must(t.loop.Do("Pending", func(unsafe.Pointer) libuv.Errno {
		pending = t.pending
		return 0
	}))
	return pending
}

package core

/*
#cgo nocallback free
#cgo nocallback uv_cancel
#include <stdlib.h>
#include <uv.h>
*/
import "C"

import (
	"errors"
	"unsafe"

	"github.com/go-libuv/libuv/internal/registry"
	"github.com/go-libuv/libuv/internal/uverr"
)

// An Object is the state of one handle or request.
type Object struct {
	// Fire receives a handle's events.
	Fire func(Event)
	// Last receives a handle's close callback or a request's completion. C frees
	// the object after it.
	Last interface{ Finish(status uverr.Errno) }
	// Handle is the value that users hold, or nil for a request.
	Handle interface{ Close(func()) error }
	// Hidden keeps a handle out of Walk.
	Hidden bool
	// Internal says that its callbacks are not users', so the host is not told.
	Internal bool

	state    state
	lost     bool
	retained int32
	loop     *Loop
	scope    Scope
	self     *Object // differs in a copy, which is refused
	ptr      unsafe.Pointer
	id       registry.ID
}

var errNotConstructed = errors.New("a zero or copied value; use the pointer that its constructor returned")

type state uint8

const (
	open     state = iota
	ending         // a closing handle or a cancelled request
	finished       // its last callback has begun
)

// An Event is one callback from libuv.
type Event struct {
	Status uverr.Errno
	// What these hold depends on the trampoline. The pointers are valid during
	// the callback.
	Detail      int
	Data, Extra unsafe.Pointer
}

// A Recycler is the Last of a request that may be used again.
type Recycler interface {
	// Recycle is called when the loop has finished with the request, except after a Goexit.
	// It reports whether it keeps the C memory, which is otherwise freed.
	Recycle() (kept bool)
}

// A Constructor allocates and initialises a C object with id in its data
// field. On failure it leaves nothing allocated.
type Constructor func(loop unsafe.Pointer, id registry.ID) (unsafe.Pointer, uverr.Errno)

// Open registers o with the loop and creates its C side.
func (o *Object) Open(l *Loop, op string, construct Constructor) error {
	id, err := o.Reserve(l, op)
	if err != nil {
		return err
	}
	defer l.Leave()
	ptr, status := construct(l.ptr, id)
	return o.Commit(op, ptr, status)
}

// Reserve is the first half of [Object.Open]. Unless it fails, the caller has
// entered the loop, and must call [Object.Commit] and then [Loop.Leave].
func (o *Object) Reserve(l *Loop, op string) (registry.ID, error) {
	if err := l.enter(op); err != nil {
		return 0, err
	}
	if l.aborted {
		l.Leave()
		return 0, uverr.Refuse(op, uverr.ErrClosed)
	}
	o.loop, o.id = l, l.objects.Add(o)
	return o.id, nil
}

// Commit is the second half of [Object.Open]. It records the C object, or unregisters o if
// that could not be made.
func (o *Object) Commit(op string, ptr unsafe.Pointer, status uverr.Errno) error {
	if status < 0 {
		o.loop.objects.Remove(o.id)
		return uverr.Err(op, "", status)
	}
	o.self, o.ptr = o, ptr
	o.addToPoolLoad(1)
	if host := o.loop.host; host != nil {
		o.scope = host.Scope()
	}
	if tap := o.loop.tap; tap != nil {
		tap.Opened(o)
	}
	return nil
}

// Loop returns the loop that o was opened on. Anyone may call it.
func (o *Object) Loop() *Loop { return o.loop }

// Ptr returns the C object, which is valid until the last callback returns.
func (o *Object) Ptr() unsafe.Pointer { return o.ptr }

// Finished reports whether the last callback has begun.
func (o *Object) Finished() bool { return o.state == finished }

// Lost reports whether libuv lost track of o in a Goexit. The system or a pool thread
// may then go on using it, and whatever it points to.
func (o *Object) Lost() bool { return o.lost }

// Retain keeps a handle's C memory, even after its close callback, until release
// is called.
func (o *Object) Retain() (release func()) {
	o.retained++
	return func() {
		o.retained--
		if o.retained == 0 && o.loop.objects.Get(o.id) == nil {
			free(o.ptr)
		}
	}
}

// Do is [Loop.Do] for an object that must be open.
func (o *Object) Do(op string, fn func() uverr.Errno) error { return o.do(op, open, fn) }

// Inspect is [Object.Do] for calls that are also valid on a closing handle.
func (o *Object) Inspect(op string, fn func() uverr.Errno) error { return o.do(op, ending, fn) }

// End is [Object.Do] for the call that closes or cancels o.
func (o *Object) End(op string, fn func() uverr.Errno) error {
	return o.Do(op, func() uverr.Errno {
		status := fn()
		if status >= 0 {
			o.state = ending
		}
		return status
	})
}

func (o *Object) do(op string, latest state, fn func() uverr.Errno) error {
	if err := o.enter(op, latest); err != nil {
		return err
	}
	defer o.loop.Leave()
	return uverr.Err(op, "", fn())
}

// Enter is the check of [Object.Do], for a caller that then calls [Loop.Leave].
// The calls that read and write use it, as each frame that is open across a system
// call costs a mispredicted return.
func (o *Object) Enter(op string) error { return o.enter(op, open) }

// enter is the one check of an object's state.
func (o *Object) enter(op string, latest state) error {
	if o.self != o {
		return uverr.Refuse(op, errNotConstructed)
	}
	if err := o.loop.enter(op); err != nil {
		return err
	}
	if o.state > latest {
		o.loop.Leave()
		return uverr.Refuse(op, uverr.ErrClosed)
	}
	return nil
}

// Cancel wraps uv_cancel. A request that is over is busy, as in libuv.
func (o *Object) Cancel() error {
	const op = "uv_cancel"
	err := o.End(op, func() uverr.Errno { return uverr.Errno(C.uv_cancel((*C.uv_req_t)(o.ptr))) })
	if errors.Is(err, uverr.ErrClosed) {
		return uverr.Err(op, "", C.UV_EBUSY)
	}
	return err
}

// SetRef references a handle or unreferences it, unless it is closed.
func SetRef[H interface {
	Ref() error
	Unref() error
}](handle H, referenced bool) {
	if referenced {
		uverr.Must(handle.Ref())
	} else {
		uverr.Must(handle.Unref())
	}
}

func free(ptr unsafe.Pointer) { C.free(ptr) }

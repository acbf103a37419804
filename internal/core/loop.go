package core

/*
#include <uv.h>
*/
import "C"

import (
	"errors"
	"runtime"
	"slices"
	"unsafe"

	"github.com/petermattis/goid"

	"github.com/go-libuv/libuv/internal/registry"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Loop is the state behind a libuv.Loop. Unless a method says otherwise, its
// caller must own the loop: be inside [Loop.Do], or between [Loop.Acquire] and
// [Loop.Release].
type Loop struct {
	ownership

	ptr      unsafe.Pointer // the uv_loop_t; nil once closed
	id       uintptr
	bridge   Bridge
	release  func(leaked bool) // gives up the uv_loop_t
	pinner   runtime.Pinner
	host     Host
	tap      Tap
	objects  registry.Table[Object]
	aborted  bool
	panic    *PanicError
	invoked  func()
	firing   *Object
	shared   []any
	yielder  yielder
	teardown *teardown // after a Goexit
}

var errNilLoop = errors.New("nil loop")

// Bridge is the C code that [Loop] needs from the root package.
type Bridge interface {
	// PeekRequest returns the result of a request that has not called back, if it
	// shows that it is over.
	PeekRequest(request unsafe.Pointer) (status uverr.Errno, over bool)
	// FreeRequest frees a request that libuv is done with.
	FreeRequest(request unsafe.Pointer)
	// IOUringIsAllowed reports whether file requests may go through io_uring.
	IOUringIsAllowed() bool
	// ForgetStack says that the C frames of this thread will never return.
	ForgetStack()
}

// NewLoop takes charge of an initialised uv_loop_t, and calls release once that
// is closed, or has to be leaked. It returns the id that belongs in its data field.
func NewLoop(ptr unsafe.Pointer, bridge Bridge, release func(leaked bool)) (l *Loop, id uintptr) {
	l = &Loop{ptr: ptr, bridge: bridge, release: release}
	editLoops(func(table []*Loop) []*Loop {
		slot := slices.Index(table, nil)
		if slot < 0 {
			slot, table = len(table), append(table, nil)
		}
		l.id, table[slot] = uintptr(slot), l
		return table
	})
	return l, l.id
}

// Do calls fn with the uv_loop_t, if the loop is open and the calling
// goroutine may use it, and turns a negative status into an error. Anyone may
// call it. fn must not run users' code.
func (l *Loop) Do(op string, fn func(loop unsafe.Pointer) uverr.Errno) error {
	if err := l.enter(op); err != nil {
		return err
	}
	defer l.Leave()
	return uverr.Err(op, "", fn(l.ptr))
}

// enter is the one check of ownership and of the loop's state.
func (l *Loop) enter(op string) error {
	switch {
	case l == nil:
		return uverr.Refuse(op, errNilLoop)
	case !l.Knows(goid.Get()) && !l.admit():
		return uverr.Refuse(op, uverr.ErrWrongGoroutine)
	case l.ptr == nil:
		l.Leave()
		return uverr.Refuse(op, uverr.ErrClosed)
	}
	return nil
}

// Run wraps uv_run. The caller must have acquired the loop. A panic that no
// host took is raised again here.
func (l *Loop) Run(mode int) (alive bool) {
	alive = C.uv_run((*C.uv_loop_t)(l.ptr), C.uv_run_mode(mode)) != 0
	if failure := l.panic; failure != nil {
		l.panic = nil
		panic(failure)
	}
	return alive
}

// Close wraps uv_loop_close, and frees the loop. Anyone may call it.
func (l *Loop) Close() error {
	const op = "uv_loop_close"
	if err := l.enter(op); err != nil {
		return err
	}
	defer l.Leave()
	if l.running {
		return uverr.Refuse(op, uverr.ErrRunning)
	}
	for l.onlyInternalHandlesAreClosing() {
		l.Run(C.UV_RUN_NOWAIT)
	}
	if err := uverr.Err(op, "", l.closeNative()); err != nil {
		return err
	}
	l.release(false)
	l.pinner.Unpin()
	l.unregister()
	return nil
}

func (l *Loop) closeNative() uverr.Errno { return uverr.Errno(C.uv_loop_close((*C.uv_loop_t)(l.ptr))) }

// onlyInternalHandlesAreClosing reports whether all that is left on the loop are closing
// handles that users know nothing of, such as a failed spawn's.
func (l *Loop) onlyInternalHandlesAreClosing() bool {
	for object := range l.objects.All() {
		if object.Handle == nil || !object.Hidden || !object.Internal || object.state != ending {
			return false
		}
	}
	return l.objects.Len() > 0
}

// unregister tells the shared values that the loop is closed, and frees its id.
func (l *Loop) unregister() {
	for _, value := range l.shared {
		if listener, ok := value.(interface{ LoopClosed() }); ok {
			listener.LoopClosed()
		}
	}
	l.ptr, l.tap, l.shared = nil, nil, nil
	editLoops(func(table []*Loop) []*Loop {
		table[l.id] = nil
		return table
	})
}

// Ptr returns the uv_loop_t.
func (l *Loop) Ptr() unsafe.Pointer { return l.ptr }

// Len returns the number of handles and requests that await a last callback.
func (l *Loop) Len() int { return l.objects.Len() }

// Abort refuses new handles and requests, closes every handle and cancels
// every request that can be cancelled. The caller must have acquired the loop.
func (l *Loop) Abort() {
	l.aborted = true
	for object := range l.objects.All() {
		// Both refuse only what is already on its way out.
		if object.Handle != nil {
			_ = object.Handle.Close(nil)
		} else {
			_ = object.Cancel()
		}
	}
}

// NewBuffer returns memory that C may use until the loop is closed. It is Go's,
// so that a slice which users keep too long is stale, but never dangling.
func (l *Loop) NewBuffer(size int) []byte {
	buffer := make([]byte, size)
	l.pinner.Pin(&buffer[0])
	return buffer
}

// Firing returns the object whose callback is running, or nil.
func (l *Loop) Firing() *Object { return l.firing }

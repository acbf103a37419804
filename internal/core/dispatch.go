package core

/*
#include <stdint.h>
#include <uv.h>

extern void gouvInvoke(uintptr_t loop);
*/
import "C"

import (
	"github.com/go-libuv/libuv/internal/registry"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Dispatch delivers a handle's event from a C trampoline. libuv can finish a
// batch of events for a handle that is closed meanwhile; those are dropped.
func Dispatch(loopID uintptr, id registry.ID, event Event) {
	l := loopByID(loopID)
	if object := l.objects.Get(id); object != nil && object.state == open {
		l.deliver(object, event)
	}
}

// Finish delivers an object's last event, and reports whether C should free it.
func Finish(loopID uintptr, id registry.ID, status uverr.Errno) (free bool) {
	l := loopByID(loopID)
	object := l.objects.Get(id)
	if object == nil {
		return false
	}
	if l.teardown != nil {
		l.teardown.postpone(object, status)
		return false
	}
	l.finish(object, status)
	l.objects.Remove(id)
	if recycler, ok := object.Last.(Recycler); ok {
		return !recycler.Recycle()
	}
	return object.retained == 0
}

func (l *Loop) finish(object *Object, status uverr.Errno) {
	object.state = finished
	object.addToPoolLoad(-1)
	l.deliver(object, Event{Status: status})
}

// deliver runs a callback, catches its panic or Goexit, and tells the host and the tap. It has
// as few frames as it can: see [Object.Enter].
func (l *Loop) deliver(object *Object, event Event) {
	returned := false
	defer l.abandonUnless(&returned)
	l.firing = object
	if l.tap != nil {
		l.tap.Firing(object)
	}
	if l.host != nil && !object.Internal {
		l.host.BeforeCallback(object.scope)
	}
	var failure *PanicError
	object.call(event, &failure)
	switch {
	case l.host == nil && failure != nil:
		l.stopWith(failure)
	case l.host != nil && (!object.Internal || failure != nil):
		l.host.AfterCallback(failure)
	}
	l.firing, returned = nil, true
	l.yielder.afterCallback()
	l.notifyReturn()
}

func (l *Loop) notifyReturn() {
	if l.tap != nil {
		l.tap.Returning()
	}
}

func (o *Object) call(event Event, failure **PanicError) {
	returned := false
	defer catch(&returned, failure)
	if o.state == finished {
		o.Last.Finish(event.Status)
	} else {
		o.Fire(event)
	}
	returned = true
}

// stopWith stops the loop, and keeps a panic for [Loop.Run] to raise. libuv finishes its turn
// first, so more may follow.
func (l *Loop) stopWith(failure *PanicError) {
	if l.panic != nil {
		l.panic.later = append(l.panic.later, failure)
		return
	}
	l.panic = failure
	C.uv_stop((*C.uv_loop_t)(l.ptr))
}

// Invoke calls fn, which must not panic, from C as if it were a callback.
// Coroutines can only be resumed at the depth of callbacks where they were
// made. The caller must have acquired the loop.
func (l *Loop) Invoke(fn func()) {
	l.invoked = fn
	C.gouvInvoke(C.uintptr_t(l.id))
	l.invoked = nil
}

//export gouvInvoke
func gouvInvoke(loopID C.uintptr_t) {
	l := loopByID(uintptr(loopID))
	l.guard(l.invoked)
	l.notifyReturn()
}

// guard calls fn, and abandons the loop if fn calls Goexit.
func (l *Loop) guard(fn func()) {
	returned := false
	defer l.abandonUnless(&returned)
	fn()
	returned = true
}

func (l *Loop) abandonUnless(returned *bool) {
	if !*returned {
		l.guard(l.abandon)
	}
}

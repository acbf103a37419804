package core

/*
#cgo nocallback uv_metrics_idle_time
#include <uv.h>
*/
import "C"

import (
	"iter"
	"sync/atomic"
	"time"
)

// A Tap observes a loop's objects and callbacks, for package monitor.
type Tap interface {
	// Opened follows the creation of a handle or a request.
	Opened(*Object)
	// Firing precedes a callback.
	Firing(*Object)
	// Returning says that control goes back to libuv.
	Returning()
}

// SetTap replaces the loop's tap. nil removes it.
func (l *Loop) SetTap(tap Tap) { l.tap = tap }

// Objects yields the handles and requests that await a last callback.
func (l *Loop) Objects() iter.Seq[*Object] {
	return func(yield func(*Object) bool) {
		for object := range l.objects.All() {
			if object.ptr != nil && object.state != finished && !yield(object) {
				return
			}
		}
	}
}

// Hide makes a handle hidden and internal.
func (l *Loop) Hide(handle interface{ Close(func()) error }) {
	for object := range l.objects.All() {
		if object.Handle == handle {
			object.Hidden, object.Internal = true, true
		}
	}
}

// Goroutines returns the ids of the goroutine that runs the loop, and of the last coroutine
// given to [Loop.SwitchTo]. Anyone may call it.
func (l *Loop) Goroutines() (runner, coroutine int64) { return l.runner.Load(), l.coroutine.Load() }

// IdleTime wraps uv_metrics_idle_time. Anyone may call it who knows that the loop
// stays open meanwhile.
func (l *Loop) IdleTime() time.Duration {
	return time.Duration(C.uv_metrics_idle_time((*C.uv_loop_t)(l.ptr)))
}

var handleKinds, requestKinds = func() (handles [C.UV_HANDLE_TYPE_MAX]string, requests [C.UV_REQ_TYPE_MAX]string) {
	for kind := range handles {
		handles[kind] = C.GoString(C.uv_handle_type_name(C.uv_handle_type(kind)))
	}
	for kind := range requests {
		requests[kind] = C.GoString(C.uv_req_type_name(C.uv_req_type(kind)))
	}
	return handles, requests
}()

// Kind returns libuv's name for the type of o.
func (o *Object) Kind() string {
	if o.ptr == nil {
		return "callback" // of C's: see [Loop.CallFromC]
	}
	if o.Handle != nil {
		return handleKinds[(*C.uv_handle_t)(o.ptr)._type]
	}
	return requestKinds[(*C.uv_req_t)(o.ptr)._type]
}

var poolLoad atomic.Int64

// PoolLoad returns the number of requests, of all loops, that were given to the
// thread pool and have yet to call back. Anyone may call it.
func PoolLoad() int { return int(poolLoad.Load()) }

// PoolRequests yields this loop's part of that load, each with its scope or nil.
func (l *Loop) PoolRequests() iter.Seq2[*Object, Scope] {
	return func(yield func(*Object, Scope) bool) {
		for object := range l.Objects() {
			if object.usesPool() && !yield(object, object.scope) {
				return
			}
		}
	}
}

// addToPoolLoad adds to the pool's load, if o is a request that runs there.
func (o *Object) addToPoolLoad(change int64) {
	if o.usesPool() {
		poolLoad.Add(change)
	}
}

func (o *Object) usesPool() bool {
	switch o.requestType() {
	case C.UV_FS, C.UV_WORK, C.UV_GETADDRINFO, C.UV_GETNAMEINFO, C.UV_RANDOM:
		return true
	}
	return false
}

// requestType returns UV_UNKNOWN_REQ for a handle.
func (o *Object) requestType() C.uv_req_type {
	if o.Handle != nil {
		return C.UV_UNKNOWN_REQ
	}
	return (*C.uv_req_t)(o.ptr)._type
}

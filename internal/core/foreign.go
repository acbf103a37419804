package core

/*
#cgo noescape list_handles
#cgo nocallback list_handles
#include <uv.h>

typedef struct {
  uintptr_t* handles;
  size_t count, capacity;
} handle_list;

static void add_handle(uv_handle_t* handle, void* arg) {
  handle_list* list = arg;
  if (list->count < list->capacity) list->handles[list->count] = (uintptr_t)handle;
  list->count++;
}

// Returns the number of handles, which may be more than there was room for.
static size_t list_handles(uv_loop_t* loop, void* handles, size_t capacity) {
  handle_list list = {handles, 0, capacity};
  uv_walk(loop, add_handle, &list);
  return list.count;
}

static uintptr_t data_of(uv_handle_t* handle) { return (uintptr_t)handle->data; }

// Keeps a handle from calling back, or from keeping the loop alive. Only closing a stream or a
// UDP handle does that, as it also ends their requests.
static void stop_handle(uv_handle_t* handle) {
  uv_unref(handle);
  switch (handle->type) {
    case UV_CHECK: uv_check_stop((uv_check_t*)handle); break;
    case UV_FS_EVENT: uv_fs_event_stop((uv_fs_event_t*)handle); break;
    case UV_FS_POLL: uv_fs_poll_stop((uv_fs_poll_t*)handle); break;
    case UV_IDLE: uv_idle_stop((uv_idle_t*)handle); break;
    case UV_POLL: uv_poll_stop((uv_poll_t*)handle); break;
    case UV_PREPARE: uv_prepare_stop((uv_prepare_t*)handle); break;
    case UV_SIGNAL: uv_signal_stop((uv_signal_t*)handle); break;
    case UV_TIMER: uv_timer_stop((uv_timer_t*)handle); break;
    case UV_ASYNC: case UV_PROCESS: break;  // which cannot be stopped
    default: uv_close(handle, NULL);
  }
}
*/
import "C"

import (
	"slices"
	"unsafe"

	"github.com/go-libuv/libuv/internal/registry"
)

// A ForeignHandle is one that C code has put on the loop.
type ForeignHandle struct{ ptr *C.uv_handle_t }

// Ptr returns the uv_handle_t.
func (h ForeignHandle) Ptr() unsafe.Pointer { return unsafe.Pointer(h.ptr) }

// Kind returns libuv's name for its type.
func (h ForeignHandle) Kind() string { return handleKinds[h.ptr._type] }

// KeepsAlive reports whether it keeps the loop alive.
func (h ForeignHandle) KeepsAlive() bool {
	return h.closing() || C.uv_is_active(h.ptr) != 0 && C.uv_has_ref(h.ptr) != 0
}

func (h ForeignHandle) closing() bool { return C.uv_is_closing(h.ptr) != 0 }

// Handles returns what uv_walk finds, oldest first: the binding's handles, and C's.
func (l *Loop) Handles() (own []*Object, foreign []ForeignHandle) {
	loop := (*C.uv_loop_t)(l.ptr)
	all := make([]*C.uv_handle_t, C.list_handles(loop, nil, 0))
	C.list_handles(loop, unsafe.Pointer(unsafe.SliceData(all)), C.size_t(len(all)))
	for _, handle := range all {
		// C's data field can hold anything, even the id of another handle.
		object := l.objects.Get(registry.ID(C.data_of(handle)))
		if object != nil && object.ptr == unsafe.Pointer(handle) {
			own = append(own, object)
		} else {
			foreign = append(foreign, ForeignHandle{handle})
		}
	}
	return own, foreign
}

// ForeignHandles returns the handles that C made.
func (l *Loop) ForeignHandles() []ForeignHandle {
	_, foreign := l.Handles()
	return foreign
}

// closingTurns is how many turns C code gets to finish closing its own handles, as one of its
// close callbacks may close the next.
const closingTurns = 16

// CloseAll is [Loop.Abort] that also closes the handles that C has left open, and then turns
// the loop until nothing is left on it. The caller must have acquired the loop.
func (l *Loop) CloseAll() {
	l.Abort()
	for turn := 0; turn < closingTurns && slices.ContainsFunc(l.ForeignHandles(), ForeignHandle.closing); turn++ {
		l.Run(C.UV_RUN_NOWAIT)
	}
	l.endForeign()
	for l.Len() > 0 || l.alive() {
		l.Run(C.UV_RUN_ONCE)
		l.endForeign()
	}
}

// endForeign stops C's open handles, and closes them if the loop has nothing else to wait for.
// Until then a request of C's may use one, or close it in its callback.
func (l *Loop) endForeign() {
	for _, h := range l.openForeignHandles() {
		C.stop_handle(h.ptr)
	}
	if l.alive() {
		return
	}
	for _, h := range l.openForeignHandles() {
		C.uv_close(h.ptr, nil)
	}
}

func (l *Loop) openForeignHandles() []ForeignHandle {
	return slices.DeleteFunc(l.ForeignHandles(), ForeignHandle.closing)
}

func (l *Loop) alive() bool { return C.uv_loop_alive((*C.uv_loop_t)(l.ptr)) != 0 }

// CallFromC runs fn as a callback of the loop, for C code that libuv has called. If it was Go
// that called the C code, fn belongs to the callback under way, and is only called.
func (l *Loop) CallFromC(fn func()) {
	if !l.Owned() || l.firing != nil || l.invoked != nil || l.teardown != nil {
		fn()
		return
	}
	l.deliver(&Object{Fire: func(Event) { fn() }}, Event{})
}

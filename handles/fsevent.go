package handles

// #include "uv.h"
import "C"

import (
	"runtime"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/uverr"
)

// FSEvent is a uv_fs_event_t: it has the system report changes to a file, or to
// the entries of a directory.
type FSEvent struct {
	handle
	onChange func(string, Changes, error)
}

// Changes is a set of uv_fs_event.
type Changes int

const (
	// Renamed says that a name appeared or went.
	Renamed Changes = C.UV_RENAME
	// Changed says that content or attributes changed.
	Changed Changes = C.UV_CHANGE
)

// NewFSEvent wraps uv_fs_event_init.
func NewFSEvent(loop *libuv.Loop) (*FSEvent, error) {
	e := new(FSEvent)
	return opened(e, e.open(loop, "uv_fs_event_init", libuv.FSEventHandle, e, func(loop *C.uv_loop_t, h unsafe.Pointer) C.int {
		return C.uv_fs_event_init(loop, (*C.uv_fs_event_t)(h))
	}))
}

func (e *FSEvent) fsEvent() *C.uv_fs_event_t { return (*C.uv_fs_event_t)(e.object.Ptr()) }

// Start wraps uv_fs_event_start. onChange, unless it is nil, gets a name within the
// directory, or the file's own. An active handle gives [libuv.EINVAL].
//
// Only macOS and Windows can watch recursively. Elsewhere libuv would ignore the
// request, so it gives [errors.ErrUnsupported].
func (e *FSEvent) Start(path string, recursive bool, onChange func(name string, changes Changes, err error)) error {
	const op = "uv_fs_event_start"
	if recursive && runtime.GOOS != "darwin" && runtime.GOOS != "windows" {
		return uverr.Unsupported(op, "recursive watching")
	}
	return e.doWithText(op, path, func(path *C.char) C.int {
		flags := C.uint(flag(recursive) * C.UV_FS_EVENT_RECURSIVE)
		status := C.uv_fs_event_start(e.fsEvent(), C.uv_fs_event_cb(C.gouv_on_fs_event), path, flags)
		if status == 0 {
			e.onChange = onChange
		}
		return status
	})
}

// Stop wraps uv_fs_event_stop.
func (e *FSEvent) Stop() error {
	return e.do("uv_fs_event_stop", func() C.int { return C.uv_fs_event_stop(e.fsEvent()) })
}

// Path wraps uv_fs_event_getpath. A stopped handle gives [libuv.EINVAL].
func (e *FSEvent) Path() (string, error) {
	return e.text("uv_fs_event_getpath", func(buffer *C.char, size *C.size_t) C.int {
		return C.uv_fs_event_getpath(e.fsEvent(), buffer, size)
	})
}

func (e *FSEvent) event(event core.Event) {
	if e.onChange == nil {
		return
	}
	e.onChange(C.GoString((*C.char)(event.Data)), Changes(event.Detail), uverr.Err("uv_fs_event_start", "", event.Status))
}

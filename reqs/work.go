package reqs

/*
#cgo CPPFLAGS: -I${SRCDIR}/..
#cgo pkg-config: libuv
#cgo nocallback gouv_queue_work
#include "uv.h"
*/
import "C"

import (
	"cmp"
	"runtime/cgo"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/coro"
	"github.com/go-libuv/libuv/internal/native"
)

// Work is a uv_work_t: a Go function on libuv's thread pool.
type Work struct{ request }

// QueueWork wraps uv_queue_work. job runs on a pool thread, where it must not
// use the loop, and must undo any [runtime.LockOSThread] before it returns.
//
// done then runs on the loop. Its error is nil, [libuv.ECANCELED], a
// [*libuv.PanicError] or [libuv.ErrGoexit].
func QueueWork(loop *libuv.Loop, job func(), done func(error)) (*Work, error) {
	const op = "uv_queue_work"
	if job == nil || done == nil {
		return nil, core.Refuse(op, libuv.ErrNilCallback)
	}
	var failure error
	handle := cgo.NewHandle(func() { failure = contain(job) })
	w := new(Work)
	err := w.submit(loop, op, &native.Payload{Kind: C.UV_WORK, Scratch: C.sizeof_uintptr_t},
		func(loop unsafe.Pointer, m native.Memory) libuv.Errno {
			return libuv.Errno(C.gouv_queue_work((*C.uv_loop_t)(loop), (*C.uv_work_t)(m.Request), C.uintptr_t(handle)))
		},
		func(status libuv.Errno) {
			handle.Delete()
			done(cmp.Or(core.Err(op, "", status), failure))
		})
	if err != nil {
		handle.Delete()
	}
	return submitted(w, err)
}

// contain runs job on a coroutine, since a Goexit on a thread of C's is fatal.
func contain(job func()) error {
	var failure *libuv.PanicError
	exited := coro.Run(func() { core.TryInto(&failure, job) })
	switch {
	case failure != nil:
		return failure
	case exited:
		return libuv.ErrGoexit
	}
	return nil
}

package reqs

/*
#cgo nocallback gouv_work_new
#include "uv.h"
*/
import "C"

import (
	"runtime/cgo"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/coro"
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
	err := w.submit(loop, op,
		func(loop *C.uv_loop_t, id C.uintptr_t) C.gouv_new_t {
			return C.gouv_work_new(loop, id, C.uintptr_t(handle))
		},
		func(event core.Event) {
			handle.Delete()
			if event.Status < 0 {
				failure = core.Err(op, "", event.Status)
			}
			done(failure)
		})
	if err != nil {
		handle.Delete()
		return nil, err
	}
	return w, nil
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

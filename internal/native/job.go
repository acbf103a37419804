package native

/*
#cgo nocallback gouv_queue_work
#include "uv.h"
*/
import "C"

import (
	"unsafe"

	"github.com/go-libuv/libuv"
)

// QueueJob has a pool thread call *run, which must neither panic nor call Goexit. Unless it
// returns an error, the completion will be called, once.
func (r *Request) QueueJob(loop *libuv.Loop, op string, run *func(), completion Completion) error {
	payload := Payload{Kind: C.UV_WORK, Scratch: int(unsafe.Sizeof(run))}
	m, err := r.PrepareJob(loop, op, &payload, completion)
	if err != nil {
		return err
	}
	r.pinner.Pin(run) // a pool thread cannot read the loop's registry
	*(**func())(m.Scratch) = run
	return r.Started(op, libuv.Errno(C.gouv_queue_work((*C.uv_loop_t)(m.Loop), (*C.uv_work_t)(m.Request))))
}

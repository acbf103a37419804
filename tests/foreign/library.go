// Package foreign stands for a C library that uses a loop beside the binding. Its tests are
// those of that arrangement.
package foreign

/*
#include <stdint.h>
#include <uv.h>

void start_timer(uv_loop_t* loop, uintptr_t callback, unsigned repeat);
int listen_on_loopback(uv_loop_t* loop);
void queue_work(uv_loop_t* loop, uintptr_t callback);
void work_with_handles(uv_loop_t* loop, uintptr_t callback);
void close_in_turn(uv_loop_t* loop, uintptr_t callback);
void imitate_ids(uv_loop_t* loop);
void call_now(uintptr_t callback);
*/
import "C"

import (
	"runtime/cgo"
	"unsafe"
)

func callbackOf(fn func()) C.uintptr_t { return C.uintptr_t(cgo.NewHandle(fn)) }

//export goCallback
func goCallback(callback C.uintptr_t) { cgo.Handle(callback).Value().(func())() }

// StartTimer has C call fn after a millisecond, once or repeatedly. Nothing closes the timer.
func StartTimer(loop unsafe.Pointer, repeat bool, fn func()) {
	var interval C.unsigned
	if repeat {
		interval = 1
	}
	C.start_timer((*C.uv_loop_t)(loop), callbackOf(fn), interval)
}

// Listen has C listen on loopback, and returns the port. Nothing closes the server.
func Listen(loop unsafe.Pointer) (port int) { return int(C.listen_on_loopback((*C.uv_loop_t)(loop))) }

// QueueWork has C sleep on the pool, and then call fn.
func QueueWork(loop unsafe.Pointer, fn func()) { C.queue_work((*C.uv_loop_t)(loop), callbackOf(fn)) }

// WorkWithHandles has C run a job that uses two handles, and closes them in its callback. It
// then calls fn, unless somebody else has closed one.
func WorkWithHandles(loop unsafe.Pointer, fn func()) {
	C.work_with_handles((*C.uv_loop_t)(loop), callbackOf(fn))
}

// CloseInTurn has C open three handles, close each from the close callback of the one before,
// and then call fn.
func CloseInTurn(loop unsafe.Pointer, fn func()) {
	C.close_in_turn((*C.uv_loop_t)(loop), callbackOf(fn))
}

// ImitateIDs has C open a handle with the same data field as the loop's oldest, and close it.
func ImitateIDs(loop unsafe.Pointer) { C.imitate_ids((*C.uv_loop_t)(loop)) }

// Call has C call fn at once.
func Call(fn func()) { C.call_now(callbackOf(fn)) }

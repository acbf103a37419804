package core

/*
#cgo noescape gouv_thread_loop
#cgo nocallback gouv_thread_loop
#cgo noescape gouv_set_thread_loop
#cgo nocallback gouv_set_thread_loop
#include <stdint.h>

// One more than the id of the loop that runs on this thread, or zero.
static _Thread_local uintptr_t thread_loop;

static uintptr_t gouv_thread_loop(void) { return thread_loop; }
static void gouv_set_thread_loop(uintptr_t loop) { thread_loop = loop; }
*/
import "C"

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/petermattis/goid"

	"github.com/go-libuv/libuv/internal/uverr"
)

// ownership decides who may touch a loop. While it runs, that is its thread
// alone. Between runs it is any goroutine, one call at a time.
type ownership struct {
	// The goroutines known to be on the loop's thread. They spare most checks
	// the C call that asks the thread.
	runner, coroutine atomic.Int64

	mu      sync.Mutex // held for each call between runs
	running bool       // written by the runner, with mu held

	// The goroutine that holds mu, and how often it has entered: one wrapper may call another.
	holder atomic.Int64
	depth  int
}

// Knows reports whether the goroutine is the loop's runner or its current coroutine, and so
// owns it. It is the part of [Loop.Owned] that can be inlined. Anyone may call it.
func (l *Loop) Knows(goroutine int64) bool {
	return l != nil && (goroutine == l.runner.Load() || goroutine == l.coroutine.Load())
}

// Owned reports whether the loop is running and the caller is on its thread.
// Anyone may call it.
func (l *Loop) Owned() bool {
	return l.Knows(goid.Get()) || l != nil && l.runner.Load() != 0 && uintptr(C.gouv_thread_loop()) == l.id+1
}

// SwitchTo records the coroutine that is about to run, for [Loop.Knows]. That must never run
// off the loop's thread.
func (l *Loop) SwitchTo(goroutine int64) { l.coroutine.Store(goroutine) }

// admit reports whether the caller may use the loop until it calls Leave. Between runs, it
// takes the loop's lock for that long.
func (l *Loop) admit() bool {
	if l.Owned() {
		return true
	}
	if caller := goid.Get(); l.holder.Load() != caller {
		l.mu.Lock()
		if l.running {
			l.mu.Unlock()
			return false
		}
		l.holder.Store(caller)
	}
	l.depth++
	return true
}

// Leave ends a call that has entered the loop.
func (l *Loop) Leave() {
	if l.depth == 0 {
		return // the caller is on the running loop
	}
	l.depth--
	if l.depth == 0 {
		l.holder.Store(0)
		l.mu.Unlock()
	}
}

// Acquire makes the calling goroutine the loop's runner, and locks it to its
// thread. Anyone may call it.
//
// It refuses a thread that is running any loop: a second level of callbacks
// would change the thread's lock count, and then a coroutine switch is fatal.
func (l *Loop) Acquire(op string) error {
	if C.gouv_thread_loop() != 0 {
		return uverr.Refuse(op, uverr.ErrRunning)
	}
	if err := l.enter(op); err != nil {
		return err
	}
	defer l.Leave()
	runtime.LockOSThread()
	C.gouv_set_thread_loop(C.uintptr_t(l.id + 1))
	l.running = true
	l.runner.Store(goid.Get())
	return nil
}

// Release undoes [Loop.Acquire].
func (l *Loop) Release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running = false
	l.runner.Store(0)
	l.coroutine.Store(0)
	C.gouv_set_thread_loop(0)
	runtime.UnlockOSThread()
}

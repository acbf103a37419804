package uv

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

// PanicError is a recovered panic: its Value, and its Stack at that moment.
type PanicError = libuv.PanicError

var (
	// ErrStopped says that the loop has ended or is ending.
	ErrStopped = errors.New("the loop has stopped")
	// ErrWrongGoroutine says that a call belongs on the loop: see [Loop.Post].
	ErrWrongGoroutine = libuv.ErrWrongGoroutine
	// ErrGoexit says that a task, a job or a callback called [runtime.Goexit].
	ErrGoexit = libuv.ErrGoexit
	// ErrWrongTask says that Await was given a task that is not the running one.
	ErrWrongTask = errors.New("the task is not the running one; await only with the *Task that the current function was given")
	// ErrDeadlock says that the loop, a task or the pool was asked to wait for itself.
	ErrDeadlock = errors.New("the caller would wait for itself")
	// ErrSynctest refuses a loop in a [testing/synctest] bubble, whose clock
	// libuv cannot see: its timers would never fire.
	ErrSynctest = errors.New("a loop cannot run in a testing/synctest bubble, where its timers would never fire; " +
		"test it outside one, with VirtualTime of package github.com/go-libuv/libuv/uv/uvtest")
	// ErrCycle rejects a promise that adopts itself, as TypeError does in
	// JavaScript.
	ErrCycle = errors.New("a promise cannot adopt itself")
	// ErrTimeout is the rejection from [Promise.Timeout]. It also matches
	// [context.DeadlineExceeded] and [os.ErrDeadlineExceeded].
	ErrTimeout error = timeoutError{}

	errZeroLoop   = errors.New("a nil loop, a zero Loop or another zero value; use the one that its constructor returned")
	errNilPromise = errors.New("nil promise")
	errNilReason  = errors.New("promise rejected with a nil error")
	errPinned     = errors.New("a task cannot wait inside a call from a script; return a promise to the script")
	errOtherLoop  = errors.New("the promise belongs to another loop")
)

type timeoutError struct{}

func (timeoutError) Error() string { return "promise timed out" }
func (timeoutError) Timeout() bool { return true }
func (timeoutError) Is(target error) bool {
	return target == context.DeadlineExceeded || target == os.ErrDeadlineExceeded
}

// AggregateError is the rejection from [Any].
type AggregateError struct {
	Errors []error // in the order of the promises
}

// Error lists the rejections.
func (e *AggregateError) Error() string {
	return fmt.Sprintf("all %d promises were rejected: %v", len(e.Errors), e.Errors)
}

// Unwrap returns the rejections.
func (e *AggregateError) Unwrap() []error { return e.Errors }

// insist panics with the refusal of op unless ok.
func insist(ok bool, op string, cause error) {
	if !ok {
		panic(uverr.Refuse(op, cause))
	}
}

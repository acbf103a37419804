// Package uv is Node's event loop for Go, on the real libuv: ticks, microtasks,
// timers, immediates, promises, await and the worker pool, in Node's order.
//
// [Run] runs a function as Node runs a script, and returns when nothing is left
// to do. [Start] gives a long-running program a loop on a goroutine of its own.
//
// Files, sockets, HTTP and the rest are in the packages below this one.
//
// # Order
//
// Each turn of the loop polls for I/O, then runs immediates, close callbacks
// and due timers. A checkpoint follows every callback: it runs all ticks, then
// all microtasks, and repeats until both queues are empty. Promise handlers and
// resumed tasks are microtasks.
//
// # Goroutines
//
// Callbacks and tasks run one at a time on the loop's thread, so they need no
// locks, and must not block. Give blocking work to [Go], and computation to
// [Work].
//
// Any goroutine may call [Loop.Post], [Loop.Stop], [Loop.Wait], [Loop.Context],
// [Call], the methods of a [Resolver], and the function that [Loop.Hold]
// returns. Everything else belongs to the loop: from another goroutine it
// returns [ErrWrongGoroutine], or panics with it if it returns no error. After
// the loop has ended the error is [ErrStopped].
//
// # Errors
//
// A panic is JavaScript's throw. In an executor, a promise handler, a task or a
// job it rejects the promise with a [*PanicError], and so does a returned error
// with itself. Anywhere else it is uncaught. An uncaught panic or an unhandled
// rejection ends the loop, unless there is a handler: see [Loop.OnUncaught].
package uv

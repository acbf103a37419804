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
// locks, and must not block. Give blocking work to [Go], or to a [Lane] if its
// order matters, and computation to [Work]. A task uses a channel through [Recv]
// and [Send], waits for a context with [Task.Wait], and shares with other tasks
// through a [Queue], a [Mutex] or a [SingleFlight]. A callback that is parked on a
// lock or a channel for ten seconds is logged through [log/slog].
//
// Any goroutine may call [Loop.Post], [Loop.Stop], [Loop.Wait], [Loop.Context],
// [Call], the methods of a [Resolver], the function that [Loop.Hold] returns, and
// whatever else says so. Everything else belongs to the loop: from another
// goroutine it returns [ErrWrongGoroutine], or panics with it if it returns no
// error. After the loop has stopped the error is [ErrStopped].
//
// # Cancellation and request values
//
// [Loop.WithCancel] and [Loop.WithTimeout] make contexts whose end has a fixed place
// among the callbacks. A [Local] carries a value, such as a request's id, into all
// that its code schedules.
//
// # Writing a module
//
// A package that adds a kind of resource begins its methods with [Loop.Check], keeps
// its state in [Shared], frees it in [Loop.AddCleanup], and follows contexts with
// [Loop.OnDone].
//
// # Errors
//
// A panic is JavaScript's throw. In an executor, a promise handler, a task or a
// job it rejects the promise with a [*PanicError], and so does a returned error
// with itself. Anywhere else it is uncaught. An uncaught panic or an unhandled
// rejection ends the loop, unless there is a handler: see [Loop.OnUncaught].
package uv

// Package libuv is a thin binding of libuv, the event loop under Node.js.
//
// This package has the loop and the errors. Handles are in
// [github.com/go-libuv/libuv/handles] and requests in
// [github.com/go-libuv/libuv/reqs]. For Node's ticks, timers, promises and
// await, start with [github.com/go-libuv/libuv/uv] instead.
//
// The binding has libuv's semantics, and departs from them only where C would
// crash, hang or leak. There it returns an [*Error].
//
// # Callbacks
//
// An operation either returns an error or calls its callback: never both, and
// never neither. Callbacks run on the goroutine that is in [Loop.Run]. A handle
// lives until it is closed, whether or not the program still refers to it.
//
// # Goroutines
//
// While a loop runs, only its callbacks may use it, its handles and its
// requests. A call from elsewhere returns [ErrWrongGoroutine], or panics with
// it if the method returns no error. The Send method of an async handle is the
// way in. Between runs, any goroutine may use the loop.
package libuv

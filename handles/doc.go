// Package handles has one type for each of libuv's handles.
//
// A handle belongs to one loop, and lives until it has been closed and the loop
// has run its close callback. The rules of package libuv on callbacks and
// goroutines apply. On a closed handle, a method that returns an error returns
// [libuv.ErrClosed], and one that answers a question gives the zero answer.
//
// # Descriptors
//
// A function that takes a [syscall.Conn], such as an [os.File] or a [net.TCPConn],
// gives the handle a descriptor of its own. The caller still owns the original,
// and may close it at once. A file that was blocking is non-blocking until the
// handle is closed, except for a pipe on Linux, which is left as it was.
//
// # Buffers
//
// A buffer that is written belongs to its request until the callback. One that
// a read callback is given belongs to the loop, which reuses it for the next
// read: copy what you keep.
package handles

// Package handles has one type for each of libuv's handles.
//
// A handle belongs to one loop, and lives until it has been closed and the loop
// has run its close callback. The rules of package libuv on callbacks and
// goroutines apply. Until its close callback has returned, a closing handle gives
// C's results, and its errors also match [libuv.ErrClosed]. After that, every method
// that returns an error returns such a one, and a question gets the zero answer.
//
// # Descriptors
//
// A function that takes a [syscall.Conn], such as an [os.File], a [net.TCPConn], another
// handle or a bare [FD], gives the handle a descriptor of its own. The caller still owns
// the original, and may close it at once. libuv makes the file non-blocking. A socket, a
// FIFO or a terminal that was blocking is so again once its handles are closed, and a pipe
// on Linux is left as it was, except after a [Poll].
//
// # Buffers
//
// A buffer that is written belongs to its request until the callback. One that
// a read callback is given belongs to the loop, which reuses it for the next
// read: copy what you keep, or supply the buffers with ReadStartInto or RecvStartInto.
package handles

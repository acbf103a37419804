// Package handles has one type for each of libuv's handles.
//
// A handle belongs to one loop, and lives until it has been closed and the loop
// has run its close callback. The rules of package libuv on callbacks and
// goroutines apply. On a closed handle, a method that returns an error returns
// [libuv.ErrClosed], and one that answers a question gives the zero answer.
package handles

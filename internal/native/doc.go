// Package native converts between Go's values and libuv's: requests and their
// buffers, strings, socket addresses and file information.
//
// Each cgo package has C types of its own, so C pointers cross this package's
// boundary as [unsafe.Pointer].
package native

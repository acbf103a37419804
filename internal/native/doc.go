// Package native converts between Go's values and libuv's: requests and their
// buffers, strings, socket addresses, file information and descriptors. It also
// starts the pool, and gives it the file jobs of package uvfs.
//
// Each cgo package has C types of its own, so C pointers cross this package's
// boundary as [unsafe.Pointer].
package native

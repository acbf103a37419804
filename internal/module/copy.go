package module

import (
	"io"
	"sync"
)

const bufferSize = 64 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// WithBuffer lends fn 64 KiB of memory, which may hold anything.
func WithBuffer(fn func(buffer []byte)) {
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	fn(buffer[:])
}

// Copy is [io.Copy] for the body of a ReadFrom. It uses only Read and Write: a WriteTo
// could hand over any amount at once.
func Copy(w io.Writer, r io.Reader) (n int64, err error) {
	WithBuffer(func(buffer []byte) { n, err = io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, buffer) })
	return n, err
}

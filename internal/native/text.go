package native

// #include <stdlib.h>
import "C"

import (
	"errors"
	"strings"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

var errNUL = errors.New("it contains a NUL byte")

// CheckText refuses text that C would silently cut short.
func CheckText(op string, texts ...string) error {
	for _, text := range texts {
		if strings.IndexByte(text, 0) >= 0 {
			return uverr.At(uverr.Refuse(op, errNUL), strings.ReplaceAll(text, "\x00", `\0`))
		}
	}
	return nil
}

// WithText calls call with a temporary char* for text, and names text in its error.
func WithText(op, text string, call func(unsafe.Pointer) error) error {
	if err := CheckText(op, text); err != nil {
		return err
	}
	copied := unsafe.Pointer(C.CString(text))
	defer C.free(copied)
	return uverr.At(call(copied), text)
}

// Strings owns C copies of Go strings, until Free.
type Strings []unsafe.Pointer

// Add returns a char*.
func (s *Strings) Add(text string) unsafe.Pointer {
	*s = append(*s, unsafe.Pointer(C.CString(text)))
	return (*s)[len(*s)-1]
}

// Zeroed returns size bytes that are freed along with the strings.
func (s *Strings) Zeroed(size int) unsafe.Pointer {
	memory := C.malloc(C.size_t(size))
	clear(unsafe.Slice((*byte)(memory), size))
	*s = append(*s, memory)
	return memory
}

// AddList returns a char** that ends with NULL.
func (s *Strings) AddList(texts []string) unsafe.Pointer {
	list := s.Zeroed((len(texts) + 1) * int(unsafe.Sizeof(uintptr(0))))
	for i, text := range texts {
		unsafe.Slice((*unsafe.Pointer)(list), len(texts))[i] = s.Add(text)
	}
	return list
}

// Free frees everything that was added.
func (s *Strings) Free() {
	for _, memory := range *s {
		C.free(memory)
	}
}

// ReadText calls a function that fills a buffer, and that on ENOBUFS sets the
// size to what it needs. size points to a size_t.
func ReadText(read func(buffer, size unsafe.Pointer) libuv.Errno) (string, libuv.Errno) {
	for capacity := 256; ; {
		buffer, size := make([]byte, capacity), C.size_t(capacity)
		status := read(unsafe.Pointer(&buffer[0]), unsafe.Pointer(&size))
		switch {
		case status == libuv.ENOBUFS && int(size) > capacity:
			capacity = int(size)
		case status < 0:
			return "", status
		default:
			return string(buffer[:size]), 0
		}
	}
}

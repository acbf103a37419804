package sysinfo

// #include "uv.h"
import "C"

import (
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
)

func check(op string, status C.int) error { return uverr.Err(op, "", libuv.Errno(status)) }

// since makes a call that libuv has had since 1.minor.
func since(op string, minor int, call func() C.int) error {
	if err := uverr.Require(op, minor); err != nil {
		return err
	}
	return check(op, call())
}

// text makes a call that fills a buffer.
func text(op string, read func(buffer *C.char, size *C.size_t) C.int) (string, error) {
	result, status := native.ReadText(func(buffer, size unsafe.Pointer) libuv.Errno {
		return libuv.Errno(read((*C.char)(buffer), (*C.size_t)(size)))
	})
	return result, uverr.Err(op, "", status)
}

// withText makes a call that takes a string, which it must not keep.
func withText(op, argument string, call func(*C.char) error) error {
	return native.WithText(op, argument, func(text unsafe.Pointer) error { return call((*C.char)(text)) })
}

// convertAll converts a C array.
func convertAll[T, U any](first *T, count C.int, convert func(*T) U) []U {
	converted := make([]U, count)
	for i := range converted {
		converted[i] = convert(&unsafe.Slice(first, count)[i])
	}
	return converted
}

// fits reports whether an id survives conversion to C's type.
func fits[T ~int32 | ~uint32](id int) bool { return int(T(id)) == id }

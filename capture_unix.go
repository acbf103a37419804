//go:build unix

package libuv

/*
#include <stdio.h>
#include <stdlib.h>
*/
import "C"

import "unsafe"

// capture returns what write puts in a C stream.
func capture(write func(*C.FILE)) (string, Errno) {
	// The stream keeps pointers to these two, so they cannot be Go's.
	type sink struct {
		text *C.char
		size C.size_t
	}
	printed := (*sink)(C.calloc(1, C.size_t(unsafe.Sizeof(sink{}))))
	if printed == nil {
		return "", ENOMEM
	}
	defer C.free(unsafe.Pointer(printed))
	out := C.open_memstream(&printed.text, &printed.size)
	if out == nil {
		return "", ENOMEM
	}
	write(out)
	C.fclose(out)
	defer C.free(unsafe.Pointer(printed.text))
	return C.GoString(printed.text), 0
}

package libuv

/*
#include <stdio.h>
#include <stdlib.h>

// Windows has no streams in memory, and its tmpfile needs an administrator.
static FILE* open_scratch(void) {
  wchar_t* name = _wtempnam(NULL, L"libuv");
  FILE* file = name ? _wfopen(name, L"w+bTD") : NULL;
  free(name);
  return file;
}
*/
import "C"

import "unsafe"

// capture returns what write puts in a C stream.
func capture(write func(*C.FILE)) (string, Errno) {
	out := C.open_scratch()
	if out == nil {
		return "", EIO
	}
	defer C.fclose(out)
	write(out)
	text := make([]byte, max(C.ftell(out), 0))
	C.rewind(out)
	return string(text[:C.fread(unsafe.Pointer(unsafe.SliceData(text)), 1, C.size_t(len(text)), out)]), 0
}

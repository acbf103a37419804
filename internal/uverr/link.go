package uverr

/*
#cgo !libuv_static pkg-config: libuv
#cgo libuv_static pkg-config: libuv-static
// The build cache notices flags, but not pkg-config lines.
#cgo libuv_static CFLAGS: -DGOUV_STATIC
*/
import "C"

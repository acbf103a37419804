//go:build !linux

package handles

// #include "uv.h"
import "C"

import "github.com/go-libuv/libuv/internal/native"

// Only Linux has abstract names.

func (*Pipe) bindAbstract(string) C.int                                    { return C.UV_EINVAL }
func (*Pipe) connectAbstract(*socketRequest, *native.Memory, string) C.int { return C.UV_EINVAL }

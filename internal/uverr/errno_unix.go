//go:build unix

package uverr

// #include <uv.h>
import "C"

import "syscall"

// ErrnoOf wraps uv_translate_sys_error.
func ErrnoOf(system syscall.Errno) Errno { return Errno(C.uv_translate_sys_error(C.int(system))) }

func (e Errno) system() syscall.Errno { return syscall.Errno(-e) }

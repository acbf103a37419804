package reqs

/*
#cgo noescape gouv_fs_stat
#cgo nocallback gouv_fs_stat
#include "uv.h"
*/
import "C"

import (
	"errors"
	"io/fs"
	"strings"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
)

// FS is a uv_fs_t: a file system operation on libuv's thread pool.
type FS struct{ request }

var errNULInPath = errors.New("the path contains a NUL byte")

func (r *FS) native() *C.uv_fs_t { return (*C.uv_fs_t)(r.object.Ptr()) }

// Stat wraps uv_fs_stat. The Sys method of the result returns a [*FileStat].
func Stat(loop *libuv.Loop, path string, done func(fs.FileInfo, error)) (*FS, error) {
	const op = "uv_fs_stat"
	if done == nil {
		return nil, core.Refuse(op, libuv.ErrNilCallback)
	}
	if strings.IndexByte(path, 0) >= 0 {
		return nil, &libuv.Error{Op: op, Path: path, Code: libuv.EINVAL, Cause: errNULInPath}
	}
	r := new(FS)
	err := r.submit(loop, op,
		func(loop *C.uv_loop_t, id C.uintptr_t) C.gouv_new_t {
			text := (*C.char)(unsafe.Pointer(unsafe.StringData(path)))
			return C.gouv_fs_stat(loop, id, text, C.size_t(len(path)))
		},
		func(event core.Event) {
			if err := core.Err(op, path, event.Status); err != nil {
				done(nil, err)
				return
			}
			done(newFileInfo(path, &r.native().statbuf), nil)
		})
	if err != nil {
		return nil, err
	}
	return r, nil
}

package reqs

/*
#include "uv.h"

static uintptr_t handle_of(uv_file fd) { return (uintptr_t) uv_get_osfhandle(fd); }
*/
import "C"

import (
	"errors"
	"math"
	"os"
	"syscall"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

func (t times) checkForLink(op string) error {
	if t.accessed.IsZero() || t.modified.IsZero() {
		return uverr.Require(op, 51)
	}
	return nil
}

func (t times) ofPath(c call) C.int {
	return statusOf(os.Chtimes(C.GoString(c.path), t.accessed, t.modified))
}

func (t times) ofLink(c call) C.int {
	return C.uv_fs_lutime(c.loop, c.req, c.path, secondsOf(t.accessed), secondsOf(t.modified), c.cb)
}

func (t times) ofFile(f File) func(call) C.int {
	return func(call) C.int {
		return statusOf(syscall.SetFileTime(syscall.Handle(C.handle_of(f.fd)), nil, filetimeOf(t.accessed), filetimeOf(t.modified)))
	}
}

func statusOf(err error) C.int {
	if errno, failed := errors.AsType[syscall.Errno](err); failed {
		return C.int(libuv.ErrnoOf(errno))
	}
	return 0
}

func filetimeOf(t time.Time) *syscall.Filetime {
	if t.IsZero() {
		return nil
	}
	return new(syscall.NsecToFiletime(t.UnixNano()))
}

func secondsOf(t time.Time) C.double {
	if t.IsZero() {
		return C.double(math.NaN()) // UV_FS_UTIME_OMIT
	}
	return C.double(t.Unix()) + C.double(t.Nanosecond())/1e9
}

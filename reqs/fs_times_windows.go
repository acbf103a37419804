package reqs

// #include "uv.h"
import "C"

import (
	"math"
	"time"

	"github.com/go-libuv/libuv/internal/core"
)

func (t times) action(o operation) Action {
	if o.refusal == nil && (t.accessed.IsZero() || t.modified.IsZero()) {
		o.refusal = core.Require(o.op, 51)
	}
	return Action{o}
}

func (t times) ofPath(c call) C.int {
	return C.uv_fs_utime(c.loop, c.req, c.path, secondsOf(t.accessed), secondsOf(t.modified), c.cb)
}

func (t times) ofLink(c call) C.int {
	return C.uv_fs_lutime(c.loop, c.req, c.path, secondsOf(t.accessed), secondsOf(t.modified), c.cb)
}

func (t times) ofFile(f File) func(call) C.int {
	return func(c call) C.int {
		return C.uv_fs_futime(c.loop, c.req, f.fd, secondsOf(t.accessed), secondsOf(t.modified), c.cb)
	}
}

func secondsOf(t time.Time) C.double {
	if t.IsZero() {
		return C.double(math.NaN()) // UV_FS_UTIME_OMIT
	}
	return C.double(t.Unix()) + C.double(t.Nanosecond())/1e9
}

package reqs

import (
	"cmp"
	"time"
)

// Utime is uv_fs_utime, but as exact as the file system: libuv takes a time as a
// double, and loses a microsecond. A zero time is left as it is.
func Utime(path string, accessed, modified time.Time) Action {
	t := times{accessed, modified}
	return asJob(onPath("uv_fs_utime", path, t.ofPath))
}

// Lutime is uv_fs_lutime: [Utime] for a symbolic link itself. On Windows it
// has libuv's rounding, and a zero time needs libuv 1.51.
func Lutime(path string, accessed, modified time.Time) Action {
	t := times{accessed, modified}
	o := onPath("uv_fs_lutime", path, t.ofLink)
	o.refusal = cmp.Or(o.refusal, t.checkForLink(o.op))
	return asJob(o)
}

// Utime is uv_fs_futime: [Utime] for an open file.
func (f File) Utime(accessed, modified time.Time) Action {
	t := times{accessed, modified}
	return asJob(f.operation("uv_fs_futime", t.ofFile(f)))
}

// times has a method for each of the calls above.
type times struct{ accessed, modified time.Time }

func asJob(o operation) Action {
	o.route = alwaysAsJob
	return Action{o}
}

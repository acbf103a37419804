package reqs

import "time"

// Utime is uv_fs_utime. A zero time is left as it is.
//
// On Unix the times are exact, whereas libuv rounds them. On Windows they are exact
// to about a microsecond, and a zero time needs libuv 1.51.
func Utime(path string, accessed, modified time.Time) Action {
	t := times{accessed, modified}
	return t.action(onPath("uv_fs_utime", path, t.ofPath))
}

// Lutime is uv_fs_lutime: [Utime] for a symbolic link itself.
func Lutime(path string, accessed, modified time.Time) Action {
	t := times{accessed, modified}
	return t.action(onPath("uv_fs_lutime", path, t.ofLink))
}

// Utime is uv_fs_futime: [Utime] for an open file.
func (f File) Utime(accessed, modified time.Time) Action {
	t := times{accessed, modified}
	return t.action(f.operation("uv_fs_futime", t.ofFile(f)))
}

// times has a method for each of the calls above.
type times struct{ accessed, modified time.Time }

package native

import (
	"os"
	"syscall"
	"time"
)

// SetTimes sets a file's times to 100 nanoseconds, and leaves a zero one as it is.
// uv_fs_utime takes a double, which is less exact than a microsecond.
func SetTimes(path string, accessed, modified time.Time) error {
	return os.Chtimes(path, accessed, modified)
}

// SetFileTimes is [SetTimes] for an open file.
func SetFileTimes(file syscall.Conn, accessed, modified time.Time) error {
	return lend("SetFileTime", file, func(raw uintptr) error {
		return syscall.SetFileTime(syscall.Handle(raw), nil, filetimeOf(accessed), filetimeOf(modified))
	})
}

func filetimeOf(t time.Time) *syscall.Filetime {
	if t.IsZero() {
		return nil
	}
	return new(syscall.NsecToFiletime(t.UnixNano()))
}

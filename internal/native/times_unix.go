//go:build unix

package native

/*
#include <fcntl.h>
#include <sys/stat.h>
*/
import "C"

import (
	"syscall"
	"time"
	"unsafe"
)

// SetTimes sets a file's times to the nanosecond, and leaves a zero one as it is.
// uv_fs_utime takes a double, which is less exact than a microsecond.
func SetTimes(path string, accessed, modified time.Time) error {
	return WithText("utimensat", path, func(path unsafe.Pointer) error {
		times := [2]C.struct_timespec{timespecOf(accessed), timespecOf(modified)}
		if status, err := C.utimensat(C.AT_FDCWD, (*C.char)(path), &times[0], 0); status != 0 {
			return err
		}
		return nil
	})
}

// SetFileTimes is [SetTimes] for an open file.
func SetFileTimes(file syscall.Conn, accessed, modified time.Time) error {
	return Control("futimens", file, func(fd int) error {
		times := [2]C.struct_timespec{timespecOf(accessed), timespecOf(modified)}
		if status, err := C.futimens(C.int(fd), &times[0]); status != 0 {
			return err
		}
		return nil
	})
}

func timespecOf(t time.Time) C.struct_timespec {
	if t.IsZero() {
		return C.struct_timespec{tv_nsec: C.UTIME_OMIT}
	}
	return C.struct_timespec{tv_sec: C.time_t(t.Unix()), tv_nsec: C.long(t.Nanosecond())}
}

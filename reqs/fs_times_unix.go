//go:build unix

package reqs

/*
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include "uv.h"

static int set_path_times(const char* path, struct timespec accessed, struct timespec modified, int flags) {
  return utimensat(AT_FDCWD, path, (struct timespec[]){accessed, modified}, flags) == 0 ? 0 : -errno;
}

static int set_file_times(int file, struct timespec accessed, struct timespec modified) {
  return futimens(file, (struct timespec[]){accessed, modified}) == 0 ? 0 : -errno;
}
*/
import "C"

import "time"

func (times) checkForLink(string) error { return nil }

func (t times) ofPath(c call) C.int {
	return C.set_path_times(c.path, timespecOf(t.accessed), timespecOf(t.modified), 0)
}

func (t times) ofLink(c call) C.int {
	return C.set_path_times(c.path, timespecOf(t.accessed), timespecOf(t.modified), C.AT_SYMLINK_NOFOLLOW)
}

func (t times) ofFile(f File) func(call) C.int {
	return func(call) C.int { return C.set_file_times(f.fd, timespecOf(t.accessed), timespecOf(t.modified)) }
}

func timespecOf(t time.Time) C.struct_timespec {
	if t.IsZero() {
		return C.struct_timespec{tv_nsec: C.UTIME_OMIT}
	}
	return C.struct_timespec{tv_sec: C.time_t(t.Unix()), tv_nsec: C.long(t.Nanosecond())}
}

package testkit

import (
	"testing"

	"golang.org/x/sys/windows"
)

// descriptors lists the kind of each open file, pipe and socket. The handles of threads and
// events come and go with Go's runtime. Numbers are left out, as the working directory is
// an open file too, and gets a new one with each change.
func descriptors(testing.TB) (open []string) {
	const step, limit = 4, 1 << 12
	for handle := windows.Handle(step); handle < limit; handle += step {
		switch kind, _ := windows.GetFileType(handle); kind {
		case windows.FILE_TYPE_DISK:
			open = append(open, "file")
		case windows.FILE_TYPE_PIPE:
			open = append(open, "pipe or socket")
		}
	}
	return open
}

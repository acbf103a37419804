package testkit

import (
	"testing"

	"golang.org/x/sys/windows"
)

// descriptors lists the handles of files, pipes and sockets. Those of threads and
// events come and go with Go's runtime.
func descriptors(testing.TB) (open []windows.Handle) {
	const step, limit = 4, 1 << 12
	for handle := windows.Handle(step); handle < limit; handle += step {
		if kind, _ := windows.GetFileType(handle); kind == windows.FILE_TYPE_DISK || kind == windows.FILE_TYPE_PIPE {
			open = append(open, handle)
		}
	}
	return open
}

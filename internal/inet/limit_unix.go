//go:build unix

package inet

import (
	"fmt"
	"syscall"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/uv"
)

// warningMargin is how near the limit a descriptor must be for a warning. Files and dials may take
// the very last.
const warningMargin = 8

// highestDescriptor is the highest of the connections that a loop has accepted.
type highestDescriptor int

// warnNearLimit warns when a connection's descriptor is near the process's limit, past which
// libuv closes new connections silently. The system always gives out the lowest free number.
func warnNearLimit(l *uv.Loop, conn handles.Stream) {
	fd, _ := conn.Fileno()
	highest := uv.Shared[highestDescriptor](l)
	if highestDescriptor(fd) < *highest {
		return
	}
	*highest = highestDescriptor(fd)
	var limit syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	if err == nil && float64(fd+warningMargin) >= float64(limit.Cur) { // the type of a limit differs by system
		Warn(l, "libuv: the process is running out of descriptors, and will drop new connections", LocalAddr(conn),
			fmt.Errorf("its limit is %d", limit.Cur))
	}
}

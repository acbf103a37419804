//go:build !linux

package handles

import (
	"runtime"

	"github.com/go-libuv/libuv"
)

// canPoll reports whether the loop's poller is sure to take fd. Windows waits without one.
func (*handle) canPoll(fd int) bool {
	if runtime.GOOS == "windows" {
		return true
	}
	kind, _ := Guess(FD(fd))
	return kind != libuv.FileHandle
}

func (*fdHandle) leavePoller()    {}
func (*TCP) leavePollerForReset() {}

package console

import (
	"golang.org/x/sys/windows"

	"github.com/go-libuv/libuv"
)

// guarded is the console's own mode, to put back where libuv would set one of its choosing.
var guarded struct {
	console windows.Handle
	mode    uint32
}

func noteMode(fd uintptr) libuv.Errno {
	guarded.console = windows.Handle(fd)
	if windows.GetConsoleMode(guarded.console, &guarded.mode) != nil {
		return libuv.ENOTTY
	}
	return 0
}

func startGuard() libuv.Errno { return 0 }
func stopGuard()              {}

func restoreMode() { _ = windows.SetConsoleMode(guarded.console, guarded.mode) }

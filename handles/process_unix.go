//go:build unix

package handles

// #include "uv.h"
import "C"

import (
	"os"
	"syscall"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

// checkForSystem refuses a child whose exit would go unheard.
func (*ProcessOptions) checkForSystem(op string) error {
	return uverr.Err(op, "", libuv.Errno(C.gouv_signal_prepare(C.SIGCHLD)))
}

func subscribeToExits(change int) { subscribe(syscall.SIGCHLD, change) }

func reap(pid int) {
	if child, err := os.FindProcess(pid); err == nil {
		go func() {
			if _, err := child.Wait(); err != nil { // libuv had just reaped it
				_ = child.Release()
			}
		}()
	}
}

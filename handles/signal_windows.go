package handles

// #include "uv.h"
import "C"

import "syscall"

// watchedAs returns libuv's number for a signal. What package os/signal calls SIGTERM,
// libuv calls SIGHUP.
func watchedAs(number C.int) C.int {
	if number == C.SIGTERM {
		return C.SIGHUP
	}
	return number
}

// subscribe has nothing to do, as libuv hears the console itself.
func subscribe(syscall.Signal, int) {}

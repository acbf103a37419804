//go:build unix

package console

/*
int gouv_guard_note(int fd);
int gouv_guard_start(void);
void gouv_guard_stop(void);
*/
import "C"

import "github.com/go-libuv/libuv"

func noteMode(fd uintptr) libuv.Errno { return libuv.Errno(C.gouv_guard_note(C.int(fd))) }
func startGuard() libuv.Errno         { return libuv.Errno(C.gouv_guard_start()) }
func stopGuard()                      { C.gouv_guard_stop() }

// restoreMode has nothing to add to what libuv restores.
func restoreMode() {}

// Package sysinfo is what libuv knows of the system, the process and its user:
// processors, memory, network interfaces, clocks, ids and the environment.
//
// Any goroutine may call its functions, and none needs a loop. One that the
// running libuv lacks returns an error that matches [errors.ErrUnsupported].
package sysinfo

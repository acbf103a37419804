// A library for a host that is written in C.
package main

import "C"

import (
	"os"
	"syscall"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	_ "github.com/go-libuv/libuv/sysinfo"
)

//export awaitRuntime
func awaitRuntime() {}

// hearChild returns 7 once it has heard both a child's signal and its exit.
//
//export hearChild
func hearChild() (code C.int) {
	loop, _ := libuv.NewLoop()
	watcher, _ := handles.NewSignal(loop)
	_ = watcher.Start(syscall.SIGUSR1, func(os.Signal) { _ = watcher.Close(nil) })
	var child *handles.Process
	child, _ = handles.Spawn(loop, handles.ProcessOptions{File: "sh", Args: []string{"sh", "-c", "kill -USR1 $PPID; exit 7"}},
		func(exit handles.Exit) {
			code = C.int(exit.Code)
			_ = child.Close(nil)
		})
	_, _ = loop.Run(libuv.RunDefault)
	_ = loop.Close()
	return code
}

func main() {}

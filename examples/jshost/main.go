// Jshost runs a CommonJS script on goja and package uv, in Node's order:
//
//	go run . testdata/async-await.js
//
// The script has console, Buffer, timers, immediates, process.nextTick,
// queueMicrotask, promises, and the callback and promise forms of fs.readFile.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/dop251/goja"

	"github.com/go-libuv/libuv/uv"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: jshost SCRIPT.js")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "jshost:", describe(err))
		os.Exit(1)
	}
}

// describe prefers the script's own stack to Go's.
func describe(err error) string {
	if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		return "RangeError: too much recursion" + overflow.Error()
	}
	if exception, ok := errors.AsType[*goja.Exception](err); ok {
		return exception.String()
	}
	if thrown, ok := errors.AsType[*uv.PanicError](err); ok {
		return fmt.Sprint(thrown.Value)
	}
	return err.Error()
}

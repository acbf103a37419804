//go:build unix

package main

import "github.com/go-libuv/libuv/uv/looptest"

// shellCommand passes the file as an argument, so its name is never shell text.
func shellCommand(line string) looptest.Subject {
	return looptest.Command("sh", "-c", line+` "$1"`, "sh")
}

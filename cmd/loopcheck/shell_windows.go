package main

import (
	"golang.org/x/sys/windows"

	"github.com/go-libuv/libuv/uv/looptest"
)

// shellCommand splits line as Windows does for a program. It does without cmd.exe, which
// could not keep the file's name as text.
func shellCommand(line string) looptest.Subject {
	words, err := windows.DecomposeCommandLine(line)
	if err != nil || len(words) == 0 {
		words = []string{line} // which is reported as a program that cannot run
	}
	return looptest.Command(words[0], words[1:]...)
}

//go:build !unix

package looptest

import "os/exec"

// cancelWithChildren has no process groups here: only the program is ended.
func cancelWithChildren(*exec.Cmd) {}

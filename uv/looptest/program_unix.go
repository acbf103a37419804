//go:build unix

package looptest

import (
	"os/exec"
	"syscall"
)

// cancelWithChildren gives the program a process group, so that a timeout also
// ends what a shell or a wrapper has started.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

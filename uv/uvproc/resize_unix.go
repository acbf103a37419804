//go:build unix

package uvproc

import "syscall"

const resizeSignal = syscall.SIGWINCH

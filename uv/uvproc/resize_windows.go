package uvproc

import "syscall"

const resizeSignal = syscall.Signal(28) // libuv's SIGWINCH

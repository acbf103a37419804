//go:build unix

package cluster

import (
	"os"
	"strconv"
	"syscall"
	"time"
)

// orphanGrace is how long a worker has, once the primary is gone, to end by itself.
const orphanGrace = time.Second

var inherited = takeWorkerEnv()

// takeWorkerEnv reads and clears what marks this process as a worker. It runs before main, so
// that the process's own children are not taken for workers.
func takeWorkerEnv() (env workerEnv) {
	id, _ := strconv.Atoi(os.Getenv(idVariable))
	_ = os.Unsetenv(idVariable)
	var stat syscall.Stat_t
	if id <= 0 || syscall.Fstat(3+channelFile, &stat) != nil || stat.Mode&syscall.S_IFMT != syscall.S_IFSOCK {
		return env
	}
	env.id = id
	for i := range env.files {
		syscall.CloseOnExec(3 + i)
		env.files[i] = os.NewFile(uintptr(3+i), "cluster")
	}
	go exitAfterPrimary(env.files[primaryPipeFile])
	return env
}

// exitAfterPrimary cannot use a loop: there may be none yet, or it may be blocked.
func exitAfterPrimary(primaryPipe *os.File) {
	_, _ = primaryPipe.Read(make([]byte, 1))
	time.Sleep(orphanGrace)
	os.Exit(1)
}

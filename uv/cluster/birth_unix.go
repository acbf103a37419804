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

var born = claimBirth()

// claimBirth runs before main, and hides the birth from this process's own children.
func claimBirth() (b birth) {
	id, _ := strconv.Atoi(os.Getenv(idVariable))
	_ = os.Unsetenv(idVariable)
	var stat syscall.Stat_t
	if id <= 0 || syscall.Fstat(3+channelFile, &stat) != nil || stat.Mode&syscall.S_IFMT != syscall.S_IFSOCK {
		return b
	}
	b.id = id
	for i := range b.files {
		syscall.CloseOnExec(3 + i)
		b.files[i] = os.NewFile(uintptr(3+i), "cluster")
	}
	go outliveBriefly(b.files[lifelineFile])
	return b
}

// outliveBriefly cannot use a loop: there may be none yet, or it may be blocked.
func outliveBriefly(lifeline *os.File) {
	_, _ = lifeline.Read(make([]byte, 1))
	time.Sleep(orphanGrace)
	os.Exit(1)
}

//go:build unix

package testkit

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func descriptors(t testing.TB) []string {
	// Opening it also has Go's poller make its own descriptors, the first time.
	dir, err := os.Open("/dev/fd")
	require.NoError(t, err)
	names, err := dir.Readdirnames(0)
	require.NoError(t, errors.Join(err, dir.Close()))
	// That leaves out the folder's own, whose number depends on what the C library had open
	// for a moment.
	return slices.DeleteFunc(names, func(name string) bool {
		_, err := unix.FcntlInt(uintptr(Must(strconv.Atoi(name))), unix.F_GETFD, 0)
		return err != nil
	})
}

// OnFD calls fn with a file's descriptor.
func OnFD[T any](file syscall.Conn, fn func(fd int) T) (result T) {
	if err := Must(file.SyscallConn()).Control(func(fd uintptr) { result = fn(int(fd)) }); err != nil {
		panic(err)
	}
	return result
}

// ExhaustDescriptors uses up the process's descriptors, but for spare of them,
// until release is called. The test must be [Isolated].
func ExhaustDescriptors(t testing.TB, spare int) (release func()) {
	t.Helper()
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 128, Max: 128}))
	var fds []int
	for fd, err := unix.Dup(0); err == nil; fd, err = unix.Dup(0) {
		fds = append(fds, fd)
	}
	closeAll := func(fds []int) {
		for _, fd := range fds {
			require.NoError(t, unix.Close(fd))
		}
	}
	require.GreaterOrEqual(t, len(fds), spare)
	closeAll(fds[:spare])
	return func() { closeAll(fds[spare:]) }
}

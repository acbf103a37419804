package testkit

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// Pty returns the two sides of a pseudo-terminal, closed at the end of the test.
func Pty(t testing.TB) (master, slave *os.File) {
	t.Helper()
	master = Must(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0))
	t.Cleanup(func() { _ = master.Close() })
	number := OnFD(master, func(fd int) int {
		require.NoError(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
		return Must(unix.IoctlGetInt(fd, unix.TIOCGPTN))
	})
	name := fmt.Sprint("/dev/pts/", uint32(number))
	// Blocking, as a program's standard input is.
	slave = os.NewFile(uintptr(Must(unix.Open(name, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0))), name)
	t.Cleanup(func() { _ = slave.Close() })
	return master, slave
}

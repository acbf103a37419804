package testkit

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// InNetworkNamespace is [Isolated] with a network that has only a loopback
// interface, which can multicast.
func InNetworkNamespace(t *testing.T) (inside bool) {
	t.Helper()
	if InChild(t) {
		socket := Must(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0))
		defer unix.Close(socket)
		loopback := Must(unix.NewIfreq("lo"))
		loopback.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_MULTICAST)
		require.NoError(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback))
		return true
	}
	namespace := &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if os.Geteuid() != 0 {
		namespace.Cloneflags |= syscall.CLONE_NEWUSER
		namespace.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
	}
	probe, child := exec.CommandContext(t.Context(), "true"), Child(t)
	probe.SysProcAttr, child.SysProcAttr = namespace, namespace
	if err := probe.Run(); err != nil {
		t.Skip("cannot make a network namespace: ", err)
	}
	Pass(t, child)
	return false
}

package reqs_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
)

func TestSlowLookupsLeaveHalfThePoolFree(t *testing.T) {
	// glibc reads this file in its first lookup, and holds the others meanwhile.
	const setting = "RESOLV_HOST_CONF"
	if !testkit.InChild(t) {
		fifo := filepath.Join(t.TempDir(), "host.conf")
		require.NoError(t, syscall.Mkfifo(fifo, 0o600))
		testkit.Pass(t, testkit.Child(t, "UV_THREADPOOL_SIZE=4", setting+"="+fifo))
		return
	}
	loop, finished := testkit.NewLoop(t), 0
	for range 8 {
		testkit.Must(reqs.GetAddrInfo(loop, "localhost", "", reqs.Hints{}, func([]reqs.AddrInfo, error) { finished++ }))
	}
	var other testkit.Outcome
	testkit.Must(reqs.Access(".", 0).Start(loop, other.Done))
	require.NoError(t, other.Await(t, loop))
	if finished > 0 {
		t.Skip("this C library does not wait for ", setting)
	}
	for finished < 8 { // opening the FIFO lets a reader through
		require.NoError(t, testkit.Must(os.OpenFile(os.Getenv(setting), os.O_RDWR, 0)).Close())
		testkit.Must(loop.Run(libuv.RunNoWait))
	}
}

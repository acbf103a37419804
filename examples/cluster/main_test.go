//go:build unix

package main

import (
	"bufio"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestReplacesADeadWorker(t *testing.T) {
	testkit.SkipIfEmulated(t, "qemu", "the system cannot start this program again as a worker")
	program := testkit.Program(t, "-addr", "localhost:0", "-workers", "1")
	program.Env = append(program.Env, "GORACE=atexit_sleep_ms=0")
	output := bufio.NewScanner(testkit.Must(program.StdoutPipe()))
	nextLine := func() string {
		require.True(t, output.Scan())
		return output.Text()
	}
	require.NoError(t, program.Start())
	addr := strings.TrimPrefix(nextLine(), "worker 1 listens on ")
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	servingPid := func() (pid int) {
		response := testkit.Must(client.Get("http://" + addr))
		defer response.Body.Close()
		testkit.Must(fmt.Fscanf(response.Body, "hello from process %d", &pid))
		return pid
	}

	first := servingPid()
	require.NoError(t, syscall.Kill(first, syscall.SIGKILL))
	assert.Equal(t, "worker 1 died: signal: killed", nextLine())
	assert.NotEqual(t, first, servingPid(), "the request waits for the successor")
	assert.Equal(t, "worker 2 listens on "+addr, nextLine())

	require.NoError(t, program.Process.Signal(syscall.SIGHUP))
	assert.Equal(t, "worker 3 listens on "+addr, nextLine())
	require.NoError(t, program.Process.Signal(syscall.SIGTERM))
	assert.False(t, output.Scan())
	assert.NoError(t, program.Wait())
}

//go:build unix

package libuv_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func TestEmbeddingInAnotherPoller(t *testing.T) {
	loop := testkit.NewLoop(t)
	async := testkit.Must(handles.NewAsync(loop, func() {}))
	testkit.Must(loop.Run(libuv.RunNoWait))
	assert.Negative(t, loop.BackendTimeout())
	after(t, loop, time.Hour, func() {})
	assert.Equal(t, time.Hour, loop.BackendTimeout())

	backend := []unix.PollFd{{Fd: int32(testkit.Must(loop.BackendFD())), Events: unix.POLLIN}}
	require.NoError(t, async.Send())
	assert.Equal(t, 1, testkit.Must(unix.Poll(backend, 0)))
}

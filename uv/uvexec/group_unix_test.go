//go:build unix

package uvexec

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

func TestAGroupWhoseIDWasReusedIsNotSignalled(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		cmd := Command("sleep", "100")
		cmd.Detached = true
		stranger := Spawn(l, cmd)
		stale := &group{loop: l, id: stranger.Pid(), watch: l.SetInterval(groupCheckInterval, func() {})}
		stale.signal(os.Kill)
		require.NoError(t, stranger.Kill(syscall.SIGTERM))
		assert.Equal(t, syscall.SIGTERM, testkit.Must(stranger.Wait().Await(tk)).Signal)
	})
}

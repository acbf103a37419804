package libuv_test

import (
	"os"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestRunOnceGetsThereDespiteSignals(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	loop, thread, fired := testkit.NewLoop(t), unix.Gettid(), make(chan struct{})
	start := loop.Now()
	after(t, loop, 20*time.Millisecond, func() { close(fired) })
	var interrupter sync.WaitGroup
	defer interrupter.Wait()
	interrupter.Go(func() {
		for {
			select {
			case <-fired:
				return
			case <-time.After(100 * time.Microsecond):
				assert.NoError(t, unix.Tgkill(os.Getpid(), thread, syscall.SIGURG))
			}
		}
	})
	testkit.Until(t, loop, func() bool { return !loop.Alive() })
	assert.GreaterOrEqual(t, loop.Now()-start, 20*time.Millisecond)
}

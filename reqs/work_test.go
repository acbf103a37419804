package reqs_test

import (
	"io/fs"
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
)

func outcomeOf(t *testing.T, loop *libuv.Loop, job func()) (outcome error) {
	calls := 0
	testkit.Must(reqs.QueueWork(loop, job, func(err error) { outcome, calls = err, calls+1 }))
	testkit.Run(t, loop)
	assert.Equal(t, 1, calls)
	return outcome
}

func TestAJobsPanicOrGoexitIsItsError(t *testing.T) {
	loop := testkit.NewLoop(t)
	for range 2 * reqs.PoolSize() { // no thread may be lost
		var failure *libuv.PanicError
		require.ErrorAs(t, outcomeOf(t, loop, func() { panic("boom") }), &failure)
		assert.Equal(t, "boom", failure.Value)
		assert.ErrorIs(t, outcomeOf(t, loop, runtime.Goexit), libuv.ErrGoexit)
	}
	testkit.BlockPool(t, loop)()
	assert.NoError(t, outcomeOf(t, loop, func() {}))
}

func TestCancel(t *testing.T) {
	loop := testkit.NewLoop(t)
	release := testkit.BlockPool(t, loop)
	var errs []error
	queued := []interface{ Cancel() error }{
		testkit.Must(reqs.QueueWork(loop, func() { t.Error("the job ran") }, func(err error) { errs = append(errs, err) })),
		testkit.Must(reqs.Stat(".").Start(loop, func(_ fs.FileInfo, err error) { errs = append(errs, err) })),
	}
	for _, request := range queued {
		assert.NoError(t, request.Cancel())
		assert.ErrorIs(t, request.Cancel(), libuv.EBUSY)
	}
	assert.ErrorIs(t, loop.Close(), libuv.EBUSY)
	release()
	testkit.Run(t, loop)
	require.Len(t, errs, 2)
	for i, request := range queued {
		assert.ErrorIs(t, errs[i], libuv.ECANCELED)
		assert.ErrorIs(t, request.Cancel(), libuv.EBUSY)
	}

	gate := make(chan struct{})
	running := testkit.Must(reqs.QueueWork(loop, func() { gate <- <-gate }, func(err error) { assert.NoError(t, err) }))
	gate <- struct{}{}
	assert.ErrorIs(t, running.Cancel(), libuv.EBUSY)
	<-gate
}

func TestABrokenPipeOnAPoolThreadIsAnError(t *testing.T) {
	testkit.SkipOnWindows(t, "there is no SIGPIPE")
	loop := testkit.NewLoop(t)
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer w.Close()
	require.NoError(t, r.Close())
	require.NoError(t, outcomeOf(t, loop, func() { _, err = w.WriteString("x") }))
	assert.ErrorIs(t, err, syscall.EPIPE)
}

// assertPoolHas shows that threads jobs run at once, and that one more queues.
func assertPoolHas(t *testing.T, threads int) {
	require.Equal(t, threads, reqs.PoolSize())
	loop := testkit.NewLoop(t)
	testkit.BlockPool(t, loop)
	extra := testkit.Must(reqs.QueueWork(loop, func() {}, func(error) {}))
	time.Sleep(10 * time.Millisecond)
	assert.NoError(t, extra.Cancel())
}

func TestPoolSizeFromTheEnvironment(t *testing.T) {
	for setting, threads := range map[string]int{"2": 2, "9": 9, "0": 1, "junk": 1, "3x": 3} {
		t.Run(setting, func(t *testing.T) {
			if testkit.Isolated(t, "UV_THREADPOOL_SIZE="+setting) {
				assertPoolHas(t, threads)
			}
		})
	}
}

func TestSetPoolSize(t *testing.T) {
	if !testkit.Isolated(t, "UV_THREADPOOL_SIZE=-1") {
		return
	}
	assert.Equal(t, reqs.MaxPoolSize, reqs.PoolSize())
	require.NoError(t, os.Unsetenv("UV_THREADPOOL_SIZE"))
	assert.Equal(t, 4, reqs.PoolSize())
	for _, invalid := range []int{0, -1, reqs.MaxPoolSize + 1} {
		assert.ErrorIs(t, reqs.SetPoolSize(invalid), libuv.EINVAL)
	}
	require.NoError(t, reqs.SetPoolSize(2))
	require.NoError(t, reqs.SetPoolSize(6))
	assertPoolHas(t, 6)
	assert.ErrorIs(t, reqs.SetPoolSize(3), reqs.ErrPoolStarted)
	assert.Equal(t, 6, reqs.PoolSize())
}

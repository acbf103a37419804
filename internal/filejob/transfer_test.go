package filejob_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/filejob"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

var stat = filejob.Job{Kind: filejob.Stat, Path: "."}

func TestOneThreadKeepsTheOrderOfRequests(t *testing.T) {
	if !testkit.Isolated(t, "UV_THREADPOOL_SIZE=1") {
		return
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3 {
		var order []int
		const requests = 1000
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
			for i := range requests {
				switch random.IntN(200) {
				case 0:
					testkit.Must(reqs.QueueWork(l.Raw(), func() {}, func(error) { order = append(order, i) }))
					continue
				case 1:
					testkit.Must(l.Sleep(time.Millisecond).Await(tk))
				}
				testkit.Must(0, stat.Start(l.Raw(), func(filejob.Result) { order = append(order, i) }))
			}
		})
		require.Len(t, order, requests)
		require.True(t, slices.IsSorted(order))
	}
}

func TestTheEndOfALoopDropsTransfersThatHaveNotBegun(t *testing.T) {
	testkit.NoLeaks(t)
	t.Chdir(t.TempDir())
	other := testkit.StartLoop(t)
	release := testkit.On(other, func(*uv.Task) func() { return testkit.BlockPool(t, other.Raw()) })
	defer release()
	for _, end := range []func(*uv.Loop){(*uv.Loop).Stop, func(*uv.Loop) { runtime.Goexit() }} {
		calls := 0
		testkit.Elsewhere(func() {
			assert.NoError(t, uv.Run(func(l *uv.Loop) {
				for range 100 {
					job := filejob.Job{Kind: filejob.ReadFile, Path: "missing"}
					testkit.Must(0, job.Start(l.Raw(), func(result filejob.Result) {
						assert.Equal(t, libuv.ECANCELED, result.Status)
						calls++
					}))
				}
				end(l)
			}))
		})
		assert.Equal(t, 100, calls)
	}
}

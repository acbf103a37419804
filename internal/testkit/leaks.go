package testkit

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"

	"github.com/go-libuv/libuv/internal/core"
)

var watched sync.Map // of tests

// NoLeaks fails the test if it leaves a loop, a descriptor or a goroutine
// behind. A loop cannot close while it has a handle, so that covers handles.
// The test must not run in parallel with others.
func NoLeaks(t testing.TB) {
	t.Helper()
	if _, again := watched.LoadOrStore(t, true); again {
		return
	}
	loops, before, goroutines := core.OpenLoops(), descriptors(t), goleak.IgnoreCurrent()
	leaked := core.LeakedLoops()
	t.Cleanup(func() {
		watched.Delete(t)
		assert.NoError(t, goleak.Find(goroutines))
		assert.Equal(t, loops, core.OpenLoops(), "open loops")
		if core.LeakedLoops() == leaked { // a Goexit may leave a loop with its own descriptors
			assert.ElementsMatch(t, before, descriptors(t), "open descriptors")
		}
	})
}

// LiveHeap returns the size in bytes of what Go's heap still needs.
func LiveHeap() int64 {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// PassingGoroutines is the allowance in a count of goroutines for those that come and go, such
// as a timer's, a finalizer's and package exec's.
const PassingGoroutines = 10

package looptest

import (
	"bytes"
	"math"
	"runtime"
	"strings"
	"time"
)

// requireRest doubts a loop that is busy during a wait. It looks in two ways:
// the goroutine's state holds under any load but misses system calls, and the
// processor time sees those but needs a quiet process.
func (t *trial) requireRest(wait func(d time.Duration, then func())) {
	const span = 150 * ms
	loop := goroutineID()
	stop, busy := make(chan struct{}), make(chan bool, 1)
	go func() { busy <- staysRunnable(loop, stop) }()
	wait(span, func() {
		close(stop)
		if <-busy {
			t.doubt(span, "the loop's goroutine never blocked during a wait of %v", span)
		}
		before := t.shareWhileBlocked(span / 2)
		share := measureProcessor()
		wait(span, func() {
			const tolerated = 0.08
			during := share()
			if during > 2*before+tolerated && during > 2*t.shareWhileBlocked(span)+tolerated {
				t.doubt(math.MaxInt64, "the process used %.0f%% of a processor while the loop waited", 100*during)
			}
		})
	})
}

// shareWhileBlocked measures what the rest of the process uses.
func (t *trial) shareWhileBlocked(d time.Duration) float64 {
	share := measureProcessor()
	t.block(d)
	return share()
}

// measureProcessor returns a function that gives the share of one processor
// that the process has used since.
func measureProcessor() (share func() float64) {
	start, used := time.Now(), processorTime()
	return func() float64 { return float64(processorTime()-used) / float64(time.Since(start)) }
}

// staysRunnable looks at a goroutine several times, and reports whether it got
// to the last look before stop without seeing it blocked.
func staysRunnable(id string, stop <-chan struct{}) bool {
	stacks := make([]byte, 1<<20)
	for range 6 {
		select {
		case <-stop:
			return false
		case <-time.After(10 * ms):
		}
		// The states are "running" and "runnable".
		if !bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("\ngoroutine "+id+" [runn")) {
			return false
		}
	}
	return true
}

// goroutineID reads the caller's number from the head of its stack trace.
func goroutineID() string {
	head := make([]byte, 64)
	return strings.Fields(string(head[:runtime.Stack(head, false)]))[1]
}

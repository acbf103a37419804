package looptest

import (
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"
)

// A wait has the loop wait for d, and then call a function.
type wait func(d time.Duration, then func())

const restSpan = 150 * ms

// requireRest doubts a loop that is busy during a wait. It looks in two ways:
// the goroutine's state holds under any load but misses system calls, and the
// processor time sees those but needs a quiet process.
func (t *trial) requireRest(wait wait) {
	const enoughLooks = 6
	span := restSpan * time.Duration(max(t.attempt, 1)) // a loaded machine needs longer for the looks
	loop, end := goroutineID(), time.Now().Add(span)
	var looks int
	var blocked bool
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for looks < enoughLooks && !blocked {
			time.Sleep(10 * ms)
			blocked = !isRunnable(loop)
			if time.Now().After(end) { // the wait was over, so that look means nothing
				blocked = false
				return
			}
			looks++
		}
	})
	wait(span, func() {
		watcher.Wait()
		switch {
		case blocked:
			t.requireIdleProcessor(wait)
		case looks < enoughLooks:
			t.doubt(0, "the machine was too busy to watch the loop")
		default:
			t.doubt(span, "the loop's goroutine never blocked while it waited")
		}
	})
}

func (t *trial) requireIdleProcessor(wait wait) {
	const tolerated = 0.08
	before := t.shareWhileBlocked(restSpan / 2)
	share := measureProcessor()
	wait(restSpan, func() {
		during := share()
		if during > 2*before+tolerated && during > 2*t.shareWhileBlocked(restSpan)+tolerated {
			t.doubt(noStall, "the process used %.0f%% of a processor while the loop waited", 100*during)
		}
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

// isRunnable reports whether another goroutine has, or waits for, a processor.
func isRunnable(id string) bool {
	stacks := make([]byte, 1<<20)
	stacks = stacks[:runtime.Stack(stacks, true)]
	return regexp.MustCompile(`\ngoroutine ` + id + ` [^[]*\[(running|runnable|preempted)`).Match(stacks)
}

// goroutineID reads the caller's number from the head of its stack trace.
func goroutineID() string {
	head := make([]byte, 64)
	return strings.Fields(string(head[:runtime.Stack(head, false)]))[1]
}

package looptest

import (
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"
)

// A waitFunc has the loop wait for d, and then call a function.
type waitFunc func(d time.Duration, then func())

// watchSpan is how long a waiting loop is watched.
const watchSpan = 150 * ms

// requireNoSpinning requires that the loop is not busy during a wait. It first samples
// the state of the loop's goroutine, which works under any load but cannot see a
// loop that spins through system calls. Then it measures processor time, which
// sees that but needs an otherwise quiet process.
func (t *checkRun) requireNoSpinning(wait waitFunc) {
	const enoughSamples = 6
	span := watchSpan * time.Duration(max(t.attempt, 1)) // a loaded machine needs longer for the samples
	loop, end := goroutineID(), time.Now().Add(span)
	var samples int
	var blocked bool
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for samples < enoughSamples && !blocked {
			time.Sleep(10 * ms)
			blocked = !isRunnable(loop)
			if time.Now().After(end) { // the wait was over, so that sample means nothing
				blocked = false
				return
			}
			samples++
		}
	})
	wait(span, func() {
		watcher.Wait()
		switch {
		case blocked:
			t.requireIdleProcessor(wait)
		case samples < enoughSamples:
			t.miss(0, "the machine was too busy to watch the loop")
		default:
			t.miss(span, "the loop's goroutine never blocked while it waited")
		}
	})
}

func (t *checkRun) requireIdleProcessor(wait waitFunc) {
	const tolerated = 0.08
	before := t.shareWhileBlocked(watchSpan / 2)
	share := measureProcessor()
	wait(watchSpan, func() {
		during := share()
		if during > 2*before+tolerated && during > 2*t.shareWhileBlocked(watchSpan)+tolerated {
			t.miss(noStall, "the process used %.0f%% of a processor while the loop waited", 100*during)
		}
	})
}

// shareWhileBlocked measures what the rest of the process uses.
func (t *checkRun) shareWhileBlocked(d time.Duration) float64 {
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

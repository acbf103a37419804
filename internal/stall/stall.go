// Package stall measures how long a busy machine keeps a goroutine waiting, so
// that a test of timing can tell a late machine from a late loop.
package stall

import (
	"slices"
	"time"
)

// A Record holds the three longest stalls that were seen, shortest first.
type Record [3]time.Duration

// Longest returns the longest stall.
func (r Record) Longest() time.Duration { return r[2] }

// Explains reports whether the stalls could have made something that late. They
// count together, and twice over: a loop that has other threads, or is in another
// process, waits for a core several times on the way to one callback.
func (r Record) Explains(lateness time.Duration) bool { return lateness <= 2*(r[0]+r[1]+r[2]) }

// Watch sleeps for one step after another, on a goroutine, until stop is called.
// A stall is the time by which a step overruns. Shorter steps see shorter stalls,
// and use more processor time.
func Watch(step time.Duration) (stop func() Record) {
	stopping, result := make(chan struct{}), make(chan Record)
	last := time.Now()
	go func() {
		var r Record
		for stopped := false; !stopped; last = time.Now() {
			select {
			case <-time.After(step):
			case <-stopping:
				stopped = true
			}
			r[0] = max(r[0], time.Since(last)-step)
			slices.Sort(r[:])
		}
		result <- r
	}()
	return func() Record {
		close(stopping)
		return <-result
	}
}

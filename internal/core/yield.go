package core

import (
	"runtime"
	"time"
)

const (
	yieldInterval     = 5 * time.Millisecond
	callbacksPerCheck = 8
	// Behind busy goroutines the loop loses more by yielding than it gains, so it pauses after
	// a slow yield. Counting the goroutines that wait would not do: the collector's often do,
	// briefly.
	pauseAfterSlowYield = time.Second
)

// A yielder has a busy loop enter Go's scheduler every few milliseconds.
//
// After 10 ms without that, the runtime's monitor thread wakes every 20 µs to take the loop's
// processor away, which costs a server up to a tenth of its time.
type yielder struct {
	callbacks uint
	next      time.Time
}

func (y *yielder) afterCallback() {
	y.callbacks++
	if y.callbacks%callbacksPerCheck == 0 && time.Until(y.next) <= 0 {
		y.yield()
	}
}

func (y *yielder) yield() {
	start, pause := time.Now(), yieldInterval
	runtime.Gosched()
	if time.Since(start) > yieldInterval {
		pause = pauseAfterSlowYield
	}
	y.next = time.Now().Add(pause)
}

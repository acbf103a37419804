package core

import (
	"runtime"
	"time"
)

// A busy loop never enters Go's scheduler. After 10 ms of that, the runtime's monitor takes
// it for a hog, and from then on wakes every 20 µs to take its processor away, at up to a
// tenth of a server's time. A visit to the scheduler every few milliseconds prevents it.
const (
	yieldInterval     = 5 * time.Millisecond
	callbacksPerCheck = 8
	// Behind busy goroutines the loop loses more than it gains, so after a slow visit it
	// stays away. Counting those that wait would not do: the collector's often do, briefly.
	pauseAfterSlowVisit = time.Second
)

type yielder struct {
	callbacks uint
	next      time.Time
}

func (y *yielder) afterCallback() {
	if y.callbacks++; y.callbacks%callbacksPerCheck == 0 && time.Until(y.next) <= 0 {
		y.yield()
	}
}

func (y *yielder) yield() {
	start, pause := time.Now(), yieldInterval
	runtime.Gosched()
	if time.Since(start) > yieldInterval {
		pause = pauseAfterSlowVisit
	}
	y.next = time.Now().Add(pause)
}

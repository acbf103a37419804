package core

import (
	"runtime"
	"runtime/metrics"
	"time"
)

// A busy loop never enters Go's scheduler. After 10 ms of that, the runtime's monitor takes
// it for a hog, and from then on wakes every 20 µs to take its processor away, at up to a
// tenth of a server's time. A visit to the scheduler every few milliseconds prevents it.
const (
	yieldInterval     = 5 * time.Millisecond
	callbacksPerCheck = 64
)

type yielder struct {
	callbacks uint
	last      time.Time
	runnable  [1]metrics.Sample
}

func (y *yielder) afterCallback() {
	if y.callbacks++; y.callbacks%callbacksPerCheck == 0 {
		y.yieldIfDue()
	}
}

func (y *yielder) yieldIfDue() {
	if time.Since(y.last) < yieldInterval {
		return
	}
	// Behind other goroutines, the loop would lose more than it gains.
	y.runnable[0].Name = "/sched/goroutines/runnable:goroutines"
	if metrics.Read(y.runnable[:]); y.runnable[0].Value.Uint64() == 0 {
		runtime.Gosched()
	}
	y.last = time.Now()
}

package plainloop

import (
	"context"
	"sync"
	"time"
)

// Fault is the name of the planted fault that is switched on.
var Fault string

// spare is what faults need to know and the loop does not keep.
type spare struct {
	phaseBegan       int64 // the latest timers phase
	fired            int   // timers in that phase
	steps            int   // calls of every in this checkpoint
	deadline         int64 // of an earlier wait
	polls, requested int
	ticksRun, throws int
}

var ended = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

// every is true once after each n calls of a checkpoint.
func (l *loop) every(n int) bool {
	l.spare.steps++
	return l.spare.steps%(n+1) == 0
}

func (l *loop) untilReferencedTimer() time.Duration {
	first := time.Hour
	for _, tl := range l.timerLists {
		for e := tl.timers.Front(); e != nil; e = e.Next() {
			if t := e.Value.(*timer); !t.unreferenced {
				first = min(first, time.Duration(t.start+t.delay-l.now())*time.Millisecond)
			}
		}
	}
	return first
}

// callbackOnOldClock has the timers that fn sets count from before it.
func (l *loop) callbackOnOldClock(fn func()) {
	before := l.now()
	l.callback(fn)
	for _, tl := range l.timerLists {
		for e := tl.timers.Front(); e != nil; e = e.Next() {
			t := e.Value.(*timer)
			t.start = min(t.start, before)
		}
		tl.due = min(tl.due, before+tl.delay)
	}
}

// callbackWithoutReports leaves the rejections of fn to a later checkpoint.
func (l *loop) callbackWithoutReports(fn func()) {
	var rejected []*promise
	l.callback(func() {
		fn()
		rejected = take(&l.rejected)
	})
	l.rejected = append(l.rejected, rejected...)
}

// elsewhere calls fn on another goroutine, and passes its panic on.
func elsewhere(fn func()) {
	thrown := make(chan any)
	go func() {
		defer func() { thrown <- recover() }()
		fn()
	}()
	if value := <-thrown; value != nil {
		panic(value)
	}
}

func together(fns []func()) {
	var group sync.WaitGroup
	for _, fn := range fns {
		group.Go(fn)
	}
	group.Wait()
}

var oneAtATime sync.Mutex

func (in *inbox) putQuietly(fn func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.queue = append(in.queue, fn)
}

func (in *inbox) size() int {
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.queue)
}

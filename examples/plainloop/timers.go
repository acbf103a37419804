package plainloop

import (
	"container/list"
	"math"
	"time"

	"github.com/go-libuv/libuv/uv/looptest"
)

// Times and delays are whole milliseconds, as in Node.
func (l *loop) now() int64 {
	return time.Since(l.began).Milliseconds()
}

type timer struct {
	loop         *loop
	fn, unbound  func() // the callback with its context, and without
	delay, start int64
	repeats      bool

	place                       *list.Element // in the list of its delay, or nil
	stopped, over, unreferenced bool
}

// A timerList holds the timers of one delay, in the order that they were armed.
type timerList struct {
	timers     list.List
	delay, due int64
	order      int // decides between lists that are due at the same time
}

func (l *loop) SetTimeout(d time.Duration, fn func()) looptest.Scheduled {
	return l.newTimer(d, fn, false)
}

func (l *loop) SetInterval(d time.Duration, fn func()) looptest.Scheduled {
	return l.newTimer(d, fn, true)
}

func (l *loop) newTimer(d time.Duration, fn func(), repeats bool) *timer {
	delay := d.Milliseconds()
	if delay < 1 || d > math.MaxInt32*time.Millisecond {
		delay = 1
	}
	t := &timer{loop: l, fn: l.bind(fn), unbound: fn, delay: delay, repeats: repeats}
	t.arm(l.now())
	return t
}

// arm puts the timer at the back of its list.
func (t *timer) arm(start int64) {
	l := t.loop
	t.disarm()
	t.start = start
	if l.timerLists[t.delay] == nil {
		l.timerLists[t.delay] = &timerList{delay: t.delay}
		l.schedule(l.timerLists[t.delay], start+t.delay)
	}
	t.place = l.timerLists[t.delay].timers.PushBack(t)
	t.count(+1)
}

func (t *timer) disarm() {
	if t.place != nil {
		t.count(-1)
		t.loop.timerLists[t.delay].timers.Remove(t.place)
		t.place = nil
	}
}

// count keeps the loop's count of the timers that keep it alive.
func (t *timer) count(change int) {
	if t.place != nil && !t.unreferenced {
		t.loop.refTimers += change
	}
}

func (t *timer) Stop() (pending bool) {
	pending = t.place != nil || t.repeats && !t.stopped
	dropsList := !t.stopped && !t.over && !t.unreferenced // or else Node leaves the empty list in its place
	t.stopped = true
	t.disarm()
	if dropsList {
		t.loop.dropIfEmpty(t.loop.timerLists[t.delay])
	}
	return pending
}

func (t *timer) Refresh() {
	if t.over { // a revived timeout takes the context of its reviver
		t.fn, t.over = t.loop.bind(t.unbound), false
	}
	if !t.stopped {
		t.arm(t.loop.now())
	}
}

func (t *timer) Unref() {
	t.count(-1) // once, since count then ignores it
	t.unreferenced = true
}

func (t *timer) Ref() {
	if t.unreferenced {
		t.unreferenced = false
		t.count(+1)
	}
}

func (t *timer) HasRef() bool {
	return !t.unreferenced
}

func (l *loop) schedule(tl *timerList, due int64) {
	l.timerListOrder++
	tl.due, tl.order = due, l.timerListOrder
}

func (l *loop) dropIfEmpty(tl *timerList) {
	if tl != nil && tl.timers.Len() == 0 && l.timerLists[tl.delay] == tl {
		delete(l.timerLists, tl.delay)
	}
}

// firstList returns the list that is due first, or nil. A fast loop has a heap.
func (l *loop) firstList() (first *timerList) {
	for _, tl := range l.timerLists {
		if first == nil || tl.due < first.due || tl.due == first.due && tl.order < first.order {
			first = tl
		}
	}
	return first
}

// runTimers is the timers phase. It reads the clock once, so a timer that is
// armed meanwhile waits for the next one.
func (l *loop) runTimers() {
	now := l.now()
	for tl := l.firstDue(now); tl != nil; tl = l.firstDue(now) {
		cutShort := l.runList(tl, now)
		if cutShort && l.firstDue(now) != nil {
			continue
		}
		l.checkpoint() // after the last timer of the list
	}
}

func (l *loop) firstDue(now int64) *timerList {
	if first := l.firstList(); first != nil && first.due <= now {
		return first
	}
	return nil
}

// runList reports whether a timer threw after a Stop had dropped its list. Node
// then begins the next list with no checkpoint.
func (l *loop) runList(tl *timerList, now int64) (cutShort bool) {
	for returned := false; tl.timers.Len() > 0; {
		t := tl.timers.Front().Value.(*timer)
		if t.start+t.delay > now {
			l.schedule(tl, t.start+t.delay)
			return false // the rest is due later still
		}
		if returned {
			l.checkpoint() // after the timer before t
		}
		returned = t.fire()
		cutShort = !returned && l.timerLists[tl.delay] != tl
	}
	l.dropIfEmpty(tl)
	return cutShort
}

// fire reports whether the callback returned.
func (t *timer) fire() bool {
	if t.stopped {
		return true
	}
	t.disarm()
	began := t.loop.now()
	return t.loop.try(func() {
		defer t.finish(began) // before a throw reaches its handler
		t.fn()
	})
}

func (t *timer) finish(began int64) {
	if t.repeats && !t.stopped {
		t.arm(began)
	}
	t.over = t.place == nil
}

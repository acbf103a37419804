package uv

import (
	"bytes"
	"runtime"
	"slices"
	"time"

	"github.com/go-libuv/libuv"
)

// clock is the time as a loop's timers see it: libuv's, unless a test sets it.
type clock struct {
	origin  time.Time // when libuv's clock read zero
	virtual bool
	setTo   millis
}

func realClock() clock { return clock{origin: time.Now().Add(-libuv.Hrtime())} }

// now spares the call into C.
func (c *clock) now() millis {
	if c.virtual {
		return c.setTo
	}
	return millis(time.Since(c.origin) / time.Millisecond)
}

// until returns the real time that it takes the clock to get to due.
func (c *clock) until(due millis) time.Duration {
	left := max(due-c.now(), 0)
	if c.virtual && left > 0 {
		return never.duration()
	}
	return left.duration()
}

func (in *inside) SetTime(now time.Duration) {
	s := &in.timers
	s.virtual, s.setTo = true, millis(now/time.Millisecond)
	s.moved = s.due != never
}

func (in *inside) DeliverCancels() bool {
	l := (*Loop)(in)
	l.heedContext()
	if len(l.endedGroups(everyWatch)) > 0 {
		l.post(func() { wakeGroups(l.endedGroups(everyWatch)) })
	}
	return l.stopped.Load() || l.inbox.len() > 0
}

func (in *inside) NextTimer() (due time.Duration, ok bool) {
	// A timer that is stopped leaves due as it was.
	s := &in.timers
	return s.due.duration(), s.due != never && slices.ContainsFunc(s.byExpiry, func(list *timerList) bool { return list.first() != nil })
}

// inSynctestBubble reads the first line of the caller's stack trace, as package
// synctest offers no way to ask.
func inSynctestBubble() bool {
	var trace [128]byte
	header, _, _ := bytes.Cut(trace[:runtime.Stack(trace[:], false)], []byte("\n"))
	return bytes.Contains(header, []byte("synctest bubble"))
}

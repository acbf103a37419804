package uvtest

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

// A clock is a loop's virtual time.
//
// While a timer or a call of Advance is waiting for it, it keeps the loop from waiting in
// poll. If a whole turn then passes without a callback, the loop would have waited, and the
// clock jumps just after the poll: where a real wait would have ended.
type clock struct {
	loop      *uv.Loop
	inside    probe.Loop
	automatic bool
	now       time.Duration
	targets   []target // in order of time

	spin      *handles.Idle  // keeps the poll from waiting
	wakeTimer *handles.Timer // ends the poll when patience runs out
	skipsWait bool           // this poll does not wait
	active    bool           // a callback has run since the last poll

	workSeenAt map[probe.Key]time.Time
}

// A target is a time that a call of Advance waits for.
type target struct {
	at      time.Duration
	arrived uv.Resolver[struct{}]
}

// maxTime is as far as the clock goes. Timers that are due later report the
// longest Duration.
const maxTime = math.MaxInt64 - 1

func startClock(l *uv.Loop, automatic bool) error {
	c := uv.Shared[clock](l)
	c.automatic = automatic
	if c.loop != nil {
		return nil // the last option wins
	}
	c.loop, c.inside = l, probe.Of(l)
	c.set(0)
	c.inside.Attach(c)

	var errs [4]error
	var prepare *handles.Prepare
	var check *handles.Check
	c.spin, errs[0] = handles.NewIdle(l.Raw())
	c.wakeTimer, errs[1] = handles.NewTimer(l.Raw())
	prepare, errs[2] = handles.NewPrepare(l.Raw())
	check, errs[3] = handles.NewCheck(l.Raw())
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	for _, handle := range []libuv.Handle{c.spin, c.wakeTimer, prepare, check} {
		(*core.Loop)(l.Raw()).Hide(handle)
		uverr.Must(handle.Unref())
	}
	return errors.Join(prepare.Start(c.beforePoll), check.Start(c.afterPoll))
}

func (c *clock) Begin(callback probe.Callback) {
	c.active = true
	delete(c.workSeenAt, callback.Key) // a later request may have the same key
}

func (*clock) Pause() {}
func (*clock) End()   {}

// String says where the clock stands, which explains a timer that never fires or an interval
// that never stops.
func (c *clock) String() string {
	if c.automatic {
		return fmt.Sprintf("Its virtual clock has reached %v.", c.now)
	}
	return fmt.Sprintf("Its virtual clock stands at %v, and moves only for uvtest.Advance and uvtest.Block.", c.now)
}

func (c *clock) set(now time.Duration) {
	c.now = now
	c.inside.SetTime(now)
}

func (c *clock) after(d time.Duration) time.Duration { return c.now + min(d, maxTime-c.now) }

func (c *clock) addTarget(s target) {
	place := sort.Search(len(c.targets), func(i int) bool { return c.targets[i].at > s.at })
	c.targets = slices.Insert(c.targets, place, s)
	c.holdForTargets()
}

// holdForTargets keeps the loop alive while there are any, by referencing the wake timer.
func (c *clock) holdForTargets() {
	if len(c.targets) > 0 {
		c.wakeIn(0)
		uverr.Must(c.wakeTimer.Ref())
	} else {
		uverr.Must(c.wakeTimer.Unref())
	}
}

func (c *clock) wakeIn(d time.Duration) {
	uverr.Must(c.loop.Raw().UpdateTime())
	uverr.Must(c.wakeTimer.Start(max(d, time.Millisecond), uv.MaxDelay, func() {}))
}

// next returns the time that the clock goes to when the loop would wait.
func (c *clock) next() (at time.Duration, ok bool) {
	at, ok = c.inside.NextTimer()
	if len(c.targets) == 0 {
		return at, ok && c.automatic && at <= maxTime
	}
	if !ok || c.targets[0].at < at {
		at = c.targets[0].at
	}
	return at, true
}

func (c *clock) beforePoll() {
	_, c.skipsWait = c.next()
	// After a callback there is no jump, so the walk over the work can wait a turn.
	if c.skipsWait && !c.active {
		if left := c.patienceLeft(); left > 0 {
			c.skipsWait = false
			c.wakeIn(left)
		}
	}
	if c.skipsWait {
		uverr.Must(c.spin.Spin())
	} else {
		uverr.Must(c.spin.Stop())
	}
}

// patienceLeft returns how much longer the clock waits for the newest work.
func (c *clock) patienceLeft() (left time.Duration) {
	now, known := time.Now(), c.workSeenAt
	c.workSeenAt = nil
	for work := range c.inside.Work() {
		since, ok := known[work]
		if !ok {
			since = now
		}
		if c.workSeenAt == nil {
			c.workSeenAt = map[probe.Key]time.Time{}
		}
		c.workSeenAt[work], left = since, max(left, Patience-now.Sub(since))
	}
	return max(left, c.patienceWithServers(now))
}

func (c *clock) afterPoll() {
	wouldWait := c.skipsWait && !c.active && c.loop.Raw().Alive()
	c.active = false
	if !wouldWait || c.inside.DeliverCancels() {
		return
	}
	if at, _ := c.next(); at > c.now {
		c.set(at)
	} else if due, ok := c.inside.NextTimer(); !ok || due > c.now {
		arrived := c.targets[0].arrived
		c.targets = c.targets[1:]
		c.holdForTargets()
		// An immediate, as no checkpoint follows this callback.
		c.loop.SetImmediate(func() { arrived.Resolve(struct{}{}) })
	}
}

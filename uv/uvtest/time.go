package uvtest

import (
	"errors"
	"fmt"
	"time"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

var errRealTime = errors.New("the loop is on real time; give it uvtest.VirtualTime or uvtest.ManualTime")

// VirtualTime is an option that gives a loop's timers a clock of their own. It
// stands still while the loop has anything to do, and jumps to the next timer
// whenever the loop would wait. It works with [uv.Run] and [uv.Start] too.
//
// Work takes no virtual time: the clock waits for a request, a [uv.Work] or
// [uv.Go] function, a [uv.Loop.Hold] and a child process, each for its first
// [Patience] of real time. So it does for the answer to a request of package uvhttp's
// client, unless the server is on the same loop. It waits for no other data on a socket.
//
// Package time, the deadlines of package context and the thin layer's timers stay
// real. [uv.Loop.WithTimeout] is on the virtual clock.
func VirtualTime() uv.Option { return withClock(true) }

// ManualTime is [VirtualTime] with a clock that moves only for [Advance] and
// [Block].
func ManualTime() uv.Option { return withClock(false) }

func withClock(automatic bool) uv.Option {
	return module.Option(func(l *uv.Loop) error { return startClock(l, automatic) })
}

// Patience is how long a virtual clock waits for a piece of work. After that the
// work counts as blocked, perhaps on a timeout that only the clock can bring.
const Patience = time.Second

// Elapsed returns the virtual time since the loop began.
//
// Like [Advance] and [Block], it panics unless it is called on a loop that has
// virtual time.
func Elapsed(l *uv.Loop) time.Duration { return clockOf("uvtest.Elapsed", l, 0).now }

// Advance lets d of virtual time pass. The timers that fall due run in order, each
// at its own time, and so do those that they set. The promise is fulfilled when the
// loop would next wait, and until then keeps it alive.
func Advance(l *uv.Loop, d time.Duration) *uv.Promise[struct{}] {
	c := clockOf("uvtest.Advance", l, d)
	arrived, resolver := uv.WithResolvers[struct{}](l)
	c.addTarget(target{c.after(d), resolver})
	return arrived
}

// Block moves the clock by d at once, as if the calling callback had taken that
// long. Timers become overdue, and intervals miss their periods.
func Block(l *uv.Loop, d time.Duration) {
	c := clockOf("uvtest.Block", l, d)
	c.set(c.after(d))
}

func clockOf(op string, l *uv.Loop, step time.Duration) *clock {
	module.Own(l, op)
	c := uv.Shared[clock](l)
	switch {
	case c.loop == nil:
		panic(uverr.Refuse(op, errRealTime))
	case step < 0:
		panic(uverr.Refuse(op, fmt.Errorf("time cannot move by %v", step)))
	}
	return c
}

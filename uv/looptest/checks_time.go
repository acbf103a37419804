package looptest

import (
	"math"
	"runtime"
	"time"
)

const ms = time.Millisecond

// allowedLateness is how late a callback may be before that counts as a miss.
const allowedLateness = 50 * ms

// clockError is how far a loop's clock and Go's may disagree. Node's counts
// whole milliseconds, and on Windows Go's moves 64 times a second.
func clockError() time.Duration {
	if runtime.GOOS == "windows" {
		return 18 * ms
	}
	return 2 * ms
}

// notEarly requires that at least want has passed since start.
func (t *checkRun) notEarly(what string, start time.Time, want time.Duration) {
	const problem = "%s came after %v, where %v is the least"
	took := time.Since(start)
	t.require(took >= want-allowedLateness, problem, what, took.Round(ms/10), want)
	if took < want-clockError() {
		t.miss(noStall, problem, what, took.Round(ms/10), want) // a coarse clock may lag, but not each time
	}
}

// notLate requires that not much more than want has passed since start.
func (t *checkRun) notLate(what string, start time.Time, want time.Duration) {
	if took := time.Since(start); took > want+want/8+allowedLateness {
		t.miss(took-want, "%s came after %v, where about %v is right", what, took.Round(ms), want)
	}
}

// onTime returns a callback that is to come after want, and then calls next.
func (t *checkRun) onTime(what string, want time.Duration, next func()) func() {
	start := time.Now()
	return func() {
		t.notEarly(what, start, want)
		t.notLate(what, start, want)
		next()
	}
}

// requireQuickest asks for callbacks one after another, requires that one of them
// comes within limit, and then calls next.
func (t *checkRun) requireQuickest(what string, limit time.Duration, schedule func(func()), next func()) {
	const tries = 20
	var try func(left int, best time.Duration)
	try = func(left int, best time.Duration) {
		if left > 0 {
			start := time.Now()
			schedule(func() { try(left-1, min(best, time.Since(start))) })
			return
		}
		if best > limit+clockError() {
			t.miss(best, "the quickest of %d %s took %v", tries, what, best.Round(ms))
		}
		next()
	}
	try(tries, time.Hour)
}

// longDelay is the delay of a timer that gives the loop a reason to block. What
// should come at once is plainly late if it waits for that timer.
const longDelay = 400 * ms

func stopAll(timers []Scheduled) {
	for _, timer := range timers {
		timer.Stop()
	}
}

// hugeDelays are too long to wait for. Some are just above what 16, 24 or 32
// bits hold, in milliseconds or in microseconds.
var hugeDelays = []time.Duration{
	(1<<16 + 20) * ms, (1<<31/1000 + 20) * ms, time.Hour, (1<<32/1000 + 20) * ms, (1<<24 + 20) * ms, math.MaxInt32 * ms,
}

var timeChecks = []checkCase{
	{"timers-wait-for-their-delay", "A timer waits for its whole delay, short or long.", func(t *checkRun) {
		if has[Blocker](t) {
			waitOnOwnClock(t)
			return
		}
		start, fired := time.Now(), 0
		var long []Scheduled
		for _, d := range hugeDelays {
			long = append(long, t.timeout(d, func() { t.notEarly("a timer", start, d) }))
		}
		if has[Intervals](t) {
			long = append(long, t.interval(time.Hour, func() { t.notEarly("a run of an interval", start, time.Hour) }))
		}
		delays := []time.Duration{300 * ms, 600 * ms, 1200 * ms, 3200 * ms}
		for d := 5 * ms; d < 150*ms; d += 3 * ms { // many, since a late wake-up hides an early timer
			delays = append(delays, d)
		}
		var freeSince time.Time // the end of main, or the latest callback
		for _, d := range delays {
			start := time.Now()
			t.timeout(d, func() {
				t.notEarly("a timer", start, d)
				if d > time.Second {
					t.notLate("a timer", start, max(d, freeSince.Sub(start)))
				}
				freeSince = time.Now()
				fired++
				if fired == len(delays) {
					stopAll(long)
				}
			})
		}
		t.timeout(400*ms, func() { // one that joins the list of an older timer
			start := time.Now()
			t.timeout(1200*ms, func() { t.notEarly("a timer", start, 1200*ms) })
		})
		freeSince = time.Now()
		t.atEnd = func() { t.require(fired == len(delays), "%d of %d timers fired", fired, len(delays)) }
	}},

	{"timers-fire-on-time", "A loop that has nothing else to do wakes when its first timer is due.", func(t *checkRun) {
		t.needRealTime()
		oneByOne([]time.Duration{20 * ms, 220 * ms}, func(d time.Duration, next func()) {
			t.timeout(d, t.onTime("a timer", d, next))
		})
	}},

	{"short-timer-beside-a-long-one", "A new timer shortens the wait for an earlier, longer one.", func(t *checkRun) {
		t.needRealTime()
		oneByOne(t.supported(phaseKinds), func(k callbackKind, next func()) {
			long := t.timeout(longDelay, noop)
			k.schedule(t, func() {
				t.timeout(10*ms, t.onTime("a timer set by "+k.name, 10*ms, func() {
					long.Stop()
					next()
				}))
			})
		})
	}},

	{"short-timers-are-not-rounded-up", "A timer of 1 ms takes about that long, and not until the next beat of a slow clock.", func(t *checkRun) {
		t.needRealTime()
		t.requireQuickest("timers of 1ms", 5*ms, t.shortTimeout, noop)
	}},

	{"timer-counts-from-the-call", "A timer counts from the call, however long the callback has run before or runs after it.", func(t *checkRun) {
		t.needRealTime()
		t.shortTimeout(func() {
			t.block(30 * ms)
			t.timeout(160*ms, t.onTime("a timer", 160*ms, noop))
			t.block(120 * ms)
		})
	}},

	{"every-phase-reads-the-clock", "A timer counts from the call, and not from the start of the phase that makes the call.", func(t *checkRun) {
		t.needRealTime()
		oneByOne(t.supported(phaseKinds), func(k callbackKind, next func()) {
			k.schedule(t, func() {
				t.block(15 * ms)
				start := time.Now()
				t.timeout(15*ms, func() {
					t.notEarly("a timer set by "+k.name, start, 15*ms)
					next()
				})
			})
		})
	}},

	{"interval-keeps-its-period", "An interval waits for its delay before each run.", func(t *checkRun) {
		t.needRealTime()
		const period, last = 50 * ms, 4
		var interval Scheduled
		start, runs := time.Now(), time.Duration(0)
		previous := start
		interval = t.interval(period, func() {
			runs++
			t.notEarly("a run of an interval", start, runs*(period-ms))
			t.notLate("the next run of an interval", previous, period)
			previous = time.Now()
			if runs == last {
				interval.Stop()
			}
		})
		t.atEnd = func() { t.require(runs == last, "the interval ran %d times, not %d", int(runs), last) }
	}},

	{"refresh-restarts-the-delay", "A refreshed timer waits for its delay once, from the refresh.", func(t *checkRun) {
		t.needRealTime()
		var fire func()
		timer := feature[Refreshable](t.timeout(120*ms, func() { fire() }))
		t.block(30 * ms)
		fire = t.onTime("a refreshed timer", 120*ms, noop)
		timer.Refresh()
	}},

	{"waiting-does-not-spin", "A loop that waits for a timer uses no processor time, whatever it did before.", func(t *checkRun) {
		t.needRealTime()
		t.timeout(ms, noop).Stop()
		kinds := t.supported(phaseKinds)
		left := len(kinds)
		for _, k := range kinds {
			k.schedule(t, func() {
				left--
				if left == 0 {
					t.requireNoSpinning(func(d time.Duration, then func()) { t.timeout(d, then) })
				}
			})
		}
	}},

	{"waiting-for-an-interval-does-not-spin", "A loop uses no processor time while its first timer is an interval, even an unreferenced one.", func(t *checkRun) {
		t.needRealTime()
		feature[Intervals](t.in.loop)
		t.requireNoSpinning(func(d time.Duration, then func()) {
			timers := []Scheduled{t.timeout(time.Hour, noop)}
			interval := t.interval(d, func() {
				stopAll(timers)
				then()
			})
			timers = append(timers, interval)
			if interval, ok := interval.(Unreferable); ok {
				interval.Unref()
			}
		})
	}},
}

// waitOnOwnClock moves the clock almost to a long timer, which must then still
// lose to a short one.
func waitOnOwnClock(t *checkRun) {
	oneByOne(hugeDelays, func(d time.Duration, next func()) {
		const margin = 30 * time.Second
		long := t.timeout(d, func() { t.require(false, "a timer of %v fired at least %v early", d, margin) })
		t.block(d - margin)
		t.shortTimeout(func() {
			long.Stop()
			next()
		})
	})
}

package looptest

import "time"

var livenessChecks = []checkCase{
	{"immediate-does-not-wait-for-a-timer", "The loop does not wait in poll while an immediate is queued.", func(t *checkRun) {
		requireNoWait(t, immediateKind)
	}},

	{"close-does-not-wait-for-a-timer", "The loop does not wait in poll while a handle is closing.", func(t *checkRun) {
		requireNoWait(t, closeKind)
	}},

	{"unref-timer-fires-on-time", "An unreferenced timer ends a wait as any other does.", func(t *checkRun) {
		t.needRealTime()
		var long Scheduled
		fired := false
		feature[Unreferable](t.timeout(20*ms, t.onTime("an unreferenced timer", 20*ms, func() {
			fired = true
			long.Stop()
		}))).Unref()
		long = t.timeout(longDelay, noop)
		t.atEnd = func() { t.require(fired, "the unreferenced timer never fired") }
	}},

	{"unref-timer-fires-beside-a-job", "An unreferenced timer ends a wait although no referenced timer is pending.", func(t *checkRun) {
		t.needRealTime()
		finish := t.holdJobs(1)
		start, fired := time.Now(), false
		feature[Unreferable](t.timeout(20*ms, func() {
			t.notAfterJob("an unreferenced timer", start)
			fired = true
			finish()
		})).Unref()
		t.atEnd = func() {
			if !fired { // a stall may have let the job end before the timer was set
				t.miss(ioLimit/2, "the unreferenced timer never fired")
			}
		}
	}},

	{"idle-loop-ends-at-once", "A loop does not wait for timers that were stopped or unreferenced, however late that was done.", func(t *checkRun) {
		t.needRealTime()
		const delay = 2 * time.Second // long, since the runner's own cleanup is timed too
		stopped, unreferenced := t.timeout(delay, noop), t.timeout(delay+ms, noop)
		t.timeout(5*ms, func() {
			stopped.Stop()
			if timer, ok := unreferenced.(Unreferable); ok {
				timer.Unref()
			} else {
				unreferenced.Stop()
			}
			idle := time.Now()
			t.atEnd = func() {
				if took := time.Since(idle); took > delay*3/4 {
					t.miss(took, "the loop ended %v after it had nothing left to wait for", took.Round(ms))
				}
			}
		})
	}},

	{"unref-counts-once", "Unref changes nothing on what is unreferenced, stopped or over.", func(t *checkRun) {
		over, stopped, twice := t.timeout(ms, noop), t.timeout(time.Hour, noop), t.timeout(time.Hour, noop)
		timers := []Scheduled{over, stopped, twice, twice}
		if immediates, ok := t.in.loop.(Immediates); ok {
			timers = append(timers, immediates.SetImmediate(noop))
		}
		feature[Unreferable](over)
		stopped.Stop()
		fired := false
		t.timeout(5*ms, func() {
			for _, scheduled := range timers {
				if scheduled, ok := scheduled.(Unreferable); ok {
					scheduled.Unref()
				}
			}
			twice.Stop()
			t.timeout(20*ms, func() { fired = true })
		})
		t.atEnd = func() { t.require(fired, "the loop ended while a referenced timer was pending") }
	}},

	{"unref-of-immediate-counts-once", "A second Unref of an immediate changes nothing.", func(t *checkRun) {
		twice := feature[Unreferable](feature[Immediates](t.in.loop).SetImmediate(noop))
		twice.Unref()
		twice.Unref()
		ran := false
		t.immediate(func() { ran = true })
		t.atEnd = func() { t.require(ran, "the loop ended while a referenced immediate was queued") }
	}},

	{"timeout-refreshes-itself", "A timeout that is refreshed in its own callback fires once more.", func(t *checkRun) {
		var timer Refreshable
		runs := 0
		timer = feature[Refreshable](t.timeout(ms, func() {
			runs++
			if runs == 1 {
				timer.Refresh()
			}
		}))
		t.atEnd = func() { t.require(runs == 2, "its count of runs was %d, not 2", runs) }
	}},

	{"stop-tells-whether-a-timeout-was-pending", stopRule, func(t *checkRun) {
		requireStopResults(t, func(fn func()) Scheduled { return t.timeout(ms, fn) }, false)
	}},

	{"stop-tells-whether-an-interval-was-pending", stopRule, func(t *checkRun) {
		requireStopResults(t, func(fn func()) Scheduled { return t.interval(ms, fn) }, true)
	}},

	{"stop-tells-whether-an-immediate-was-pending", stopRule, func(t *checkRun) {
		immediates := feature[Immediates](t.in.loop)
		requireStopResults(t, func(fn func()) Scheduled { return immediates.SetImmediate(t.callback(fn)) }, false)
	}},
}

const stopRule = "Stop returns true if it prevents a callback, and otherwise false."

func requireStopResults(t *checkRun, set func(func()) Scheduled, repeats bool) {
	never := func() { t.require(false, "a callback ran after Stop") }
	stopped := set(never)
	t.require(stopped.Stop(), "Stop returned false before the callback had run")
	t.require(!stopped.Stop(), "a second Stop returned true")

	overdue := set(never)
	t.block(3 * ms)
	t.require(overdue.Stop(), "Stop returned false for a callback that was due but had not run")

	unreferenced := set(never)
	if unreferenced, ok := unreferenced.(Unreferable); ok {
		unreferenced.Unref()
	}
	t.require(unreferenced.Stop(), "Stop returned false after Unref")

	var scheduled Scheduled
	runs := 0
	scheduled = set(func() {
		runs++
		if runs == 1 {
			t.shortTimeout(func() {
				pending := scheduled.Stop()
				t.require(pending == repeats, "Stop returned %v after the callback had run", pending)
			})
		}
	})
}

// requireNoWait asks for a callback from main and then from each phase, while a
// long timer is pending.
func requireNoWait(t *checkRun, wanted callbackKind) {
	t.needRealTime()
	long := t.timeout(longDelay, noop)
	fromMain := callbackKind{name: "main", schedule: func(_ *checkRun, fn func()) { fn() }}
	// I/O is left out, since it may be slow enough to outlast the timer.
	origins := append([]callbackKind{fromMain}, t.supported([]callbackKind{timerKind, immediateKind, closeKind})...)
	left := len(origins)
	oneByOne(origins, func(origin callbackKind, next func()) {
		origin.schedule(t, func() {
			wanted.schedule(t, t.onTime(wanted.name+" asked for by "+origin.name, 0, func() {
				left--
				if left == 0 {
					long.Stop()
				}
				next()
			}))
		})
	})
}

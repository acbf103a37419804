package looptest

import (
	"context"
	"time"
)

// ioLimit is how long a request may take before that counts as a miss.
const ioLimit = time.Second

var ioChecks = []checkCase{
	{"every-request-calls-back-once", "Each of many requests calls back once, after the call has returned.", func(t *checkRun) {
		calls, started := make([]int, 500), false
		for i := range calls {
			t.stat(func() {
				t.require(started, "a request called back before main had returned")
				calls[i]++
			})
		}
		t.block(20 * ms) // so that completions pile up
		started = true
		t.atEnd = func() {
			for i, count := range calls {
				t.require(count == 1, "request %d of %d called back %d times", i+1, len(calls), count)
			}
		}
	}},

	{"finished-requests-complete-in-one-turn", "One poll completes all the requests that have finished, before the immediates.", func(t *checkRun) {
		const count = 200
		feature[Immediates](t.in.loop)
		// The first round shows how long the requests take.
		start := time.Now()
		t.statMany(count, func() {
			enough := min(2*time.Since(start)+10*ms<<min(t.attempt, maxUnexplained), longestWait)
			t.shortTimeout(func() {
				var completed *int
				t.immediate(func() {
					if *completed < count {
						t.miss(enough, "%d of %d requests had completed before the next immediate, though they had %v to finish", *completed, count, enough.Round(ms))
					}
				})
				completed = t.statMany(count, noop)
				time.Sleep(enough) // requests take real time on any clock
			})
		})
	}},

	{"request-wakes-a-waiting-loop", "A request that finishes ends the wait for a timer.", func(t *checkRun) {
		t.needRealTime()
		// One request may finish before the loop waits, but hardly all of them.
		start := time.Now()
		oneByOne(make([]struct{}, 100), func(_ struct{}, next func()) {
			asked, timer := time.Now(), t.timeout(ioLimit, noop)
			t.stat(func() {
				timer.Stop()
				if took := time.Since(asked); took > ioLimit-allowedLateness {
					t.miss(took, "a request completed only when a timer of %v was due", ioLimit)
				}
				if time.Since(start) < longDelay {
					next()
				}
			})
		})
	}},

	{"pending-request-delays-nothing", "Timers and immediates do not wait for a request.", func(t *checkRun) {
		t.needRealTime()
		t.stat(func() { // the first request may have threads to start
			started, completed := time.Now(), false
			for _, k := range t.supported([]callbackKind{timerKind, immediateKind}) {
				k.schedule(t, t.onTime(k.name+" beside a request", 0, func() {
					if took := time.Since(started); completed && took > 8*ms+clockError() {
						t.miss(took, "%s came only after a request that took %v", k.name, took.Round(ms))
					}
				}))
			}
			t.stat(func() { completed = true })
		})
	}},

	{"job-wakes-a-waiting-loop", "A job that finishes ends the wait for a timer.", func(t *checkRun) {
		requireWakeUp(t, workKind.name, t.work)
	}},

	{"post-wakes-a-waiting-loop", "A post ends the wait for a timer.", func(t *checkRun) {
		requireWakeUp(t, postKind.name, t.post)
	}},

	{"slow-job-delays-nothing", "Timers, immediates and other I/O do not wait for a slow job.", func(t *checkRun) {
		t.needRealTime()
		finish := t.holdJobs(1)
		kinds := t.supported(phaseKinds)
		left := len(kinds)
		oneByOne(kinds, func(k callbackKind, next func()) {
			asked := time.Now()
			k.schedule(t, func() {
				t.notAfterJob(k.name, asked)
				left--
				if left == 0 {
					finish()
				}
				next()
			})
		})
	}},

	{"full-pool-does-not-block-the-loop", "Work returns at once, however many jobs are running or waiting.", func(t *checkRun) {
		t.needRealTime()
		finish := t.holdJobs(300)
		finish()
	}},

	{"waiting-for-a-job-does-not-spin", "A loop that waits for a job uses no processor time.", func(t *checkRun) {
		t.needRealTime()
		feature[Jobs](t.in.loop)
		t.requireNoSpinning(t.work)
	}},

	{"waiting-for-a-post-does-not-spin", "A loop that is held open uses no processor time.", func(t *checkRun) {
		t.needRealTime()
		feature[Posts](t.in.loop)
		t.requireNoSpinning(t.post)
	}},

	{"immediates-starve-nothing", "Every turn has all its phases, though an immediate is always queued.", func(t *checkRun) {
		requireNoStarving(t, t.immediate)
	}},

	{"timers-starve-nothing", "Every turn has all its phases, though a timer is always due.", func(t *checkRun) {
		requireNoStarving(t, func(fn func()) {
			t.shortTimeout(fn)
			t.block(3 * ms)
		})
	}},

	{"requests-starve-nothing", "Every turn has all its phases, though a request has always finished.", func(t *checkRun) {
		requireNoStarving(t, func(fn func()) {
			t.stat(fn)
			t.block(3 * ms)
		})
	}},
}

func requireWakeUp(t *checkRun, name string, after func(time.Duration, func())) {
	t.needRealTime()
	const delay = 20 * ms // the loop is waiting by then
	after(0, func() {     // the first may have threads to start
		start, long := time.Now(), t.timeout(longDelay, noop)
		after(delay, func() {
			t.notLate(name, start, delay)
			long.Stop()
			// A loop that looks for work at intervals is late each time.
			t.requireQuickest("waits of 2ms for "+name, 15*ms, func(fn func()) { after(2*ms, fn) }, noop)
		})
	})
}

// holdJobs starts jobs that block until finish is called, or ioLimit has passed.
func (t *checkRun) holdJobs(count int) (finish func()) {
	jobs := feature[Jobs](t.in.loop)
	held, finish := context.WithTimeout(t.in.ctx, ioLimit)
	for range count {
		start := time.Now()
		err := jobs.Work(func() error {
			<-held.Done()
			return nil
		}, func(error) {})
		t.require(err == nil, "Work: %w", err)
		t.notAfterJob("the return from Work", start)
	}
	return finish
}

// notAfterJob requires that something has not waited for a job of holdJobs.
func (t *checkRun) notAfterJob(what string, since time.Time) {
	if took := time.Since(since); took > ioLimit/2 {
		t.miss(took, "%s came only when a job of %v had finished", what, ioLimit)
	}
}

// statMany starts requests, and calls done after the last. It returns the count
// of those that have completed.
func (t *checkRun) statMany(count int, done func()) (completed *int) {
	completed = new(int)
	for range count {
		t.stat(func() {
			*completed++
			if *completed == count {
				done()
			}
		})
	}
	return completed
}

// requireNoStarving keeps up an endless chain of callbacks, and requires that
// one callback of each other kind still runs.
func requireNoStarving(t *checkRun, schedule func(func())) {
	t.needRealTime()
	waiting := t.supported(phaseKinds)
	asked, links, linksWhenAsked := time.Now(), 0, 0
	var scheduleNext, link func()
	scheduleNext = func() {
		asked, linksWhenAsked = time.Now(), links
		waiting[0].schedule(t, func() {
			waiting = waiting[1:]
			if len(waiting) > 0 {
				scheduleNext()
			}
		})
	}
	link = func() {
		links++
		if links == 2 { // the chain is under way
			scheduleNext()
		}
		if len(waiting) == 0 {
			return
		}
		if took := time.Since(asked); took > ioLimit && links > linksWhenAsked+20 {
			t.miss(took, "%s did not get its turn in %v", waiting[0].name, took.Round(ms))
		}
		schedule(link)
	}
	schedule(link)
}

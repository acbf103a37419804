package looptest

import (
	"sync/atomic"
	"time"
)

var threadChecks = []check{
	{"callbacks-share-one-goroutine", "Every callback runs on the goroutine that ran main.", func(t *trial) {
		main := goroutineID()
		t.askEverySource(func(s source) {
			t.require(goroutineID() == main, "%s ran on another goroutine than main", s.name)
		})
	}},

	{"callbacks-never-overlap", "A callback starts only when main and every other callback have returned.", func(t *trial) {
		var running atomic.Int32
		occupy := func(name string, fn func()) {
			t.require(running.Add(1) == 1, "%s began while other code of the loop was running", name)
			fn()
			time.Sleep(2 * ms)
			running.Add(-1)
		}
		occupy("main", func() {
			t.askEverySource(func(s source) { occupy(s.name, nothing) })
			if has[Tasks](t) {
				t.afterAwait(func() { occupy("a task", nothing) })
			}
			time.Sleep(20 * ms)
		})
	}},
}

// askEverySource has fn called by several callbacks of each kind.
func (t *trial) askEverySource(fn func(source)) {
	for _, s := range t.offered(phaseSources, queueSources) {
		for range 3 {
			s.ask(t, func() { fn(s) })
		}
	}
	if has[Intervals](t) {
		var interval atomic.Pointer[Scheduled]
		interval.Store(new(t.interval(ms, func() {
			fn(source{name: "an interval"})
			(*interval.Load()).Stop()
		})))
	}
}

// afterAwait has a task call fn when it resumes.
func (t *trial) afterAwait(fn func()) {
	resolved := t.resolved()
	feature[Tasks](t.in.loop).Async(func(await func(Promise) Outcome) Outcome {
		await(resolved)
		t.callback(fn)()
		return Outcome{Value: undefined}
	})
}

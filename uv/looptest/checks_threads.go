package looptest

import (
	"slices"
	"sync/atomic"
	"time"
)

var threadChecks = []checkCase{
	{"callbacks-share-one-goroutine", "Every callback runs on the goroutine that ran main.", func(t *checkRun) {
		main := goroutineID()
		t.scheduleEveryKind(func(k callbackKind) {
			t.require(goroutineID() == main, "%s ran on another goroutine than main", k.name)
		})
	}},

	{"callbacks-never-overlap", "A callback starts only when main and every other callback have returned.", func(t *checkRun) {
		var running atomic.Int32
		occupy := func(name string, fn func()) {
			t.require(running.Add(1) == 1, "%s began while other code of the loop was running", name)
			fn()
			time.Sleep(2 * ms)
			running.Add(-1)
		}
		occupy("main", func() {
			t.scheduleEveryKind(func(k callbackKind) { occupy(k.name, noop) })
			if has[Tasks](t) {
				t.afterAwait(func() { occupy("a task", noop) })
			}
			time.Sleep(20 * ms)
		})
	}},

	{"posts-from-many-goroutines", "Each post runs once, after the earlier ones of its goroutine, and Post does not wait for the loop.", func(t *checkRun) {
		const goroutines, each = 4, 3000
		posts, ran := feature[Posts](t.in.loop), make([]int, goroutines)
		halfway := make(chan struct{}, goroutines)
		for g := range goroutines {
			release := posts.Hold()
			go t.in.guard(func() {
				defer release()
				for i := 0; i < each && t.in.ctx.Err() == nil; i++ {
					if i == each/2 {
						halfway <- struct{}{}
					}
					err := posts.Post(t.callback(func() {
						t.require(ran[g] == i, "post %d of a goroutine ran in place of its post %d", i+1, ran[g]+1)
						ran[g]++
					}))
					t.require(err == nil, "Post: %w", err)
				}
			})
		}
		// The first half arrives while the loop is busy, and the rest while it runs them.
		for range goroutines {
			select {
			case <-halfway:
			case <-t.in.ctx.Done():
			}
		}
		t.atEnd = func() {
			t.require(slices.Min(ran) == each, "%d of a goroutine's %d posts ran", slices.Min(ran), each)
		}
	}},

	{"release-wakes-a-waiting-loop", "A loop ends when another goroutine releases its last hold.", func(t *checkRun) {
		time.AfterFunc(20*ms, feature[Posts](t.in.loop).Hold())
	}},
}

// scheduleEveryKind has fn called by several callbacks of each kind.
func (t *checkRun) scheduleEveryKind(fn func(callbackKind)) {
	for _, k := range t.supported(phaseKinds, queueKinds) {
		for range 3 {
			k.schedule(t, func() { fn(k) })
		}
	}
	if has[Intervals](t) {
		var interval atomic.Pointer[Scheduled]
		interval.Store(new(t.interval(ms, func() {
			fn(callbackKind{name: "an interval"})
			(*interval.Load()).Stop()
		})))
	}
}

// afterAwait has a task call fn when it resumes.
func (t *checkRun) afterAwait(fn func()) {
	resolved := t.resolved()
	feature[Tasks](t.in.loop).Async(func(await func(Promise) Outcome) Outcome {
		await(resolved)
		t.callback(fn)()
		return Outcome{Value: undefined}
	})
}

package main

import (
	"context"
	"time"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/uv"
)

// These match node/scheduling.js.
const tasks, delays = 100, 10

var schedulingWorkloads = map[string]workload{
	"tick-chain": func(l *uv.Loop, n int, done func()) {
		var step func()
		step = func() {
			n--
			if n > 0 {
				l.NextTick(step)
			} else {
				done()
			}
		}
		l.NextTick(step)
	},
	"microtask-chain": func(l *uv.Loop, n int, done func()) {
		var step func()
		step = func() {
			n--
			if n > 0 {
				l.QueueMicrotask(step)
			} else {
				done()
			}
		}
		l.QueueMicrotask(step)
	},
	"then-chain": func(l *uv.Loop, n int, done func()) {
		p := uv.Resolved(l, 0)
		for range n {
			p = uv.Then(p, func(v int) (int, error) { return v + 1, nil })
		}
		p.Finally(done)
	},
	"await-settled": func(l *uv.Loop, n int, done func()) { awaitLoop(l, n).Finally(done) },
	"await-interleaved": func(l *uv.Loop, n int, done func()) {
		step := countdown(tasks, done)
		for range tasks {
			awaitLoop(l, n/tasks).Finally(step)
		}
	},
	"immediate-burst": func(l *uv.Loop, n int, done func()) {
		step := countdown(n, done)
		for range n {
			l.SetImmediate(step)
		}
	},
	"immediate-chain": func(l *uv.Loop, n int, done func()) {
		inFlight(1, n, done, func(step func()) { l.SetImmediate(step) })
	},
	"timer-set-clear": func(l *uv.Loop, n int, done func()) {
		for range n {
			l.SetTimeout(time.Hour, done).Stop()
		}
		done()
	},
	"timer-fire": func(l *uv.Loop, n int, done func()) {
		step := countdown(n, done)
		for i := range n {
			l.SetTimeout(shortDelay(i), step)
		}
	},

	"tick-burst": func(l *uv.Loop, n int, done func()) {
		step := countdown(n, done)
		for range n {
			l.NextTick(step)
		}
	},
	"timer-capture": func(l *uv.Loop, n int, done func()) {
		sum := 0
		for i := range n {
			l.SetTimeout(time.Duration(1+i%37)*time.Millisecond, func() {
				sum += i + 1
				if sum == n*(n+1)/2 {
					done()
				}
			})
		}
	},
	"timer-many-delays": func(l *uv.Loop, n int, done func()) {
		timers := make([]*uv.Timer, n)
		for i := range timers {
			timers[i] = l.SetTimeout(time.Hour+time.Duration(i*7919%n)*time.Millisecond, done)
		}
		stopAll(timers, done)
	},
	"timer-refresh": func(l *uv.Loop, n int, done func()) {
		timers := make([]*uv.Timer, 1000)
		for i := range timers {
			timers[i] = l.SetTimeout(time.Hour, done)
		}
		for i := range n {
			timers[i%len(timers)].Refresh()
		}
		stopAll(timers, done)
	},
	"async-call": func(l *uv.Loop, n int, done func()) {
		uv.Async(l, func(t *uv.Task) (v int, err error) {
			increment := func(*uv.Task) (int, error) { return v + 1, nil }
			for v < n && err == nil {
				v, err = uv.Async(l, increment).Await(t)
			}
			return v, err
		}).Finally(done)
	},
	"await-call": func(l *uv.Loop, n int, done func()) {
		uv.Async(l, func(t *uv.Task) (v int, err error) {
			increment := func(*uv.Task) (int, error) { return v + 1, nil }
			for v < n && err == nil {
				v, err = uv.AwaitCall(t, increment)
			}
			return v, err
		}).Finally(done)
	},
	"sleep-many": func(l *uv.Loop, n int, done func()) {
		step := countdown(n, done)
		for i := range n {
			uv.Async(l, func(t *uv.Task) (struct{}, error) {
				defer step()
				return l.Sleep(shortDelay(i)).Await(t)
			})
		}
	},
	"promise-all": func(l *uv.Loop, n int, done func()) {
		promises := make([]*uv.Promise[int], n)
		for i := range promises {
			promises[i] = uv.Resolved(l, i)
		}
		uv.All(l, promises...).Finally(done)
	},
	"pool-job": func(l *uv.Loop, n int, done func()) {
		inFlight(poolRequests, n, done, func(step func()) {
			uv.Work(l, func(context.Context) (int, error) { return 0, nil }).Finally(step)
		})
	},
	"post": func(l *uv.Loop, n int, done func()) {
		step := countdown(n, done)
		postFromGoroutines(n, func() { check(l.Post(step)) })
	},
	"thin-handles": func(l *uv.Loop, n int, done func()) {
		closed := countdown(n, done)
		for range n {
			check(must(handles.NewTimer(l.Raw())).Close(closed))
		}
	},
}

func shortDelay(i int) time.Duration { return time.Duration(1+i%delays) * time.Millisecond }

// postFromGoroutines has four goroutines call post n times between them.
func postFromGoroutines(n int, post func()) {
	const goroutines = 4
	for first := range goroutines {
		go func() {
			for i := first; i < n; i += goroutines {
				post()
			}
		}()
	}
}

func awaitLoop(l *uv.Loop, n int) *uv.Promise[int] {
	return uv.Async(l, func(t *uv.Task) (v int, err error) {
		settled := uv.Resolved(l, 1)
		for i := 0; i < n && err == nil; i++ {
			v, err = settled.Await(t)
		}
		return v, err
	})
}

func stopAll(timers []*uv.Timer, done func()) {
	for _, timer := range timers {
		timer.Stop()
	}
	done()
}

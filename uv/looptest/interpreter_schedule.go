package looptest

import (
	"errors"
	"time"
)

// step runs an op at Node's level that does not end its list.
func (in *interpreter) step(o *op) {
	switch o.name {
	case "tick", "microtask", "timeout", "immediate", "io", "close":
		in.schedule(o, o.chain)
	case "interval":
		in.track(o, in.interval(o))
	case "work":
		in.work(o)
	case "post":
		in.post(o)
	case "clear":
		in.scheduled.lookup(o.id, o).Stop()
	case "refresh":
		need[Refreshable](in.scheduled.lookup(o.id, o), o).Refresh()
	case "unref":
		need[Unreferable](in.scheduled.lookup(o.id, o), o).Unref()
	case "ref":
		need[Rereferable](in.scheduled.lookup(o.id, o), o).Ref()
	case "hasRef":
		in.answer(o, need[Rereferable](in.scheduled.lookup(o.id, o), o).HasRef())
	case "mark":
		in.marks.bind(o.id, in.now(o))
	case "elapsed":
		in.answer(o, in.now(o)-in.marks.lookup(o.id, o) >= duration(o.ms))
	case "beforeExit":
		need[ExitHooks](in.loop, o).OnceBeforeExit(in.callback(o.do))
	case "exit":
		need[ExitHooks](in.loop, o).OnceExit(in.callback(o.do))
	case "uncaughtException", "unhandledRejection", "rejectionHandled":
		need[Reports](in.loop, o)
		in.steps.spend(len(o.do), o.place)
		in.listeners.add(o)
	case "exitCode":
		need[Exits](in.loop, o).SetExitCode(o.code)
	case "stop":
		in.stop(o)
	case "resolve", "reject":
		resolver := in.resolvers.lookup(o.id, o)
		resolver.value(in.operand(o, resolver.size))
	default:
		size := &valueSize{bytes: len(undefined)}
		promise := in.makePromise(o, size)
		if o.id != "" {
			in.promises.bind(o.id, sized[Promise]{promise, size})
		}
	}
}

// schedule asks the loop for an op's callback. With more than one link left in
// its chain, that callback only schedules the next link.
func (in *interpreter) schedule(o *op, links int) {
	fn := in.callback(o.do)
	if links > 1 {
		fn = func() {
			if in.ctx.Err() == nil {
				in.guard(func() { in.schedule(o, links-1) })
			}
		}
	}
	switch o.name {
	case "tick":
		need[Ticks](in.loop, o).NextTick(fn)
	case "microtask":
		need[Microtasks](in.loop, o).QueueMicrotask(fn)
	case "timeout":
		in.track(o, in.loop.SetTimeout(duration(o.ms), fn))
	case "immediate":
		in.track(o, need[Immediates](in.loop, o).SetImmediate(fn))
	case "io":
		check(need[IO](in.loop, o).Stat(in.whilePending(o, fn)), o)
	case "close":
		check(need[Closes](in.loop, o).CloseHandle(fn), o)
	}
}

// whilePending counts an op as unfinished until its callback is called.
func (in *interpreter) whilePending(o *op, fn func()) func() {
	in.pending.spend(1, o.place)
	return func() {
		in.pending.refund(1)
		fn()
	}
}

func (in *interpreter) track(o *op, scheduled Scheduled) {
	if o.unref {
		need[Unreferable](scheduled, o).Unref()
	}
	if o.id != "" {
		in.scheduled.bind(o.id, scheduled)
	}
}

func (in *interpreter) interval(o *op) (timer Scheduled) {
	timer = need[Intervals](in.loop, o).SetInterval(duration(o.ms), in.counted(o, func() { timer.Stop() }))
	return timer
}

// counted is the callback of an op that repeats, and stops at its last run.
func (in *interpreter) counted(o *op, stop func()) func() {
	runs, do := 0, in.callback(o.do)
	return func() {
		runs++
		if runs == o.times || in.ctx.Err() != nil {
			in.guard(stop)
		}
		do()
	}
}

func (in *interpreter) work(o *op) {
	job := func() error {
		in.sleep(duration(o.ms))
		if o.reason != "" {
			return Reason(o.reason)
		}
		return nil
	}
	in.pending.spend(1, o.place)
	check(need[Jobs](in.loop, o).Work(job, func(err error) {
		in.pending.refund(1)
		value := undefined
		if reason, ok := errors.AsType[Reason](err); ok {
			value = string(reason)
		} else if err != nil {
			value = err.Error()
		}
		in.call(o.do, value)
	}), o)
}

// post posts from another goroutine. Without a delay it waits until that is
// done, which gives posts an order.
func (in *interpreter) post(o *op) {
	posts, fn := need[Posts](in.loop, o), in.whilePending(o, in.callback(o.do))
	release, posted := posts.Hold(), make(chan struct{})
	go in.guard(func() {
		defer close(posted)
		defer release()
		if in.sleep(duration(o.ms)) {
			_ = posts.Post(fn) // a loop that is ending may refuse; any other refusal shows in the trace
		}
	})
	if o.ms <= 0 {
		select {
		case <-posted:
		case <-in.ctx.Done():
		}
	}
}

func (in *interpreter) stop(o *op) {
	exits := need[Exits](in.loop, o)
	if o.code != 0 {
		exits.SetExitCode(o.code)
	}
	in.stops.Add(1)
	exits.Exit()
}

// sleep blocks for d, and reports whether the run still goes on.
func (in *interpreter) sleep(d time.Duration) bool {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-in.ctx.Done():
		}
	}
	return in.ctx.Err() == nil
}

func (in *interpreter) now(o *op) time.Duration {
	if _, ownClock := in.loop.(Blocker); ownClock {
		return need[Clock](in.loop, o).Now()
	}
	return time.Since(in.began)
}

// busy spins, because a sleep overshoots. A random scenario has the same order
// however long the wait is, so there it sleeps and spares the processor.
func (in *interpreter) busy(d time.Duration) {
	if clock, ok := in.loop.(Blocker); ok {
		clock.Block(max(d, 0))
		return
	}
	start := time.Now()
	if in.scenario.random {
		in.sleep(d)
	}
	for spent := time.Duration(0); spent < d && in.ctx.Err() == nil; {
		spent = time.Since(start)
	}
}

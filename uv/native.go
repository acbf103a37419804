package uv

import (
	"errors"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/uverr"
)

// native is the four handles that carry all of a loop's timers, immediates and
// posts, and what libuv has been told about them.
type native struct {
	timer *handles.Timer // fires for the earliest list of timers
	check *handles.Check // runs immediates
	idle  *handles.Idle  // keeps the loop turning for referenced immediates
	async *handles.Async // delivers posts

	timerReferenced, spinning, asyncReferenced bool

	onTimer func()
	order   timersLast
}

func (l *Loop) openHandles() error {
	n := &l.native
	var errs [4]error
	n.timer, errs[0] = handles.NewTimer(l.Raw())
	n.check, errs[1] = handles.NewCheck(l.Raw())
	n.idle, errs[2] = handles.NewIdle(l.Raw())
	n.async, errs[3] = handles.NewAsync(l.Raw(), l.pollPhase)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	n.onTimer = l.timersPhase
	return errors.Join(n.timer.Unref(), n.check.Unref(), n.async.Unref(), n.check.Start(l.checkPhase))
}

func (l *Loop) pollPhase() {
	l.enterCallback()
	l.runPosts(probe.PollPhase)
	if l.tasks.idle.reviewDue.Load() {
		l.reviewIdleCoroutines()
	}
	l.leaveCallback()
}

func (l *Loop) checkPhase() {
	if !l.native.order.admitCheck() {
		l.flush()
		return
	}
	l.iteration++
	l.phase, l.queue = probe.CheckPhase, probe.ImmediateQueue
	if l.immediates.len() == 0 && !l.hasCheckpointWork() {
		l.flush()
		return
	}
	l.enterCallback()
	l.runImmediates()
	l.leaveCallback()
}

func (l *Loop) timersPhase() {
	if !l.native.order.admitTimers() {
		l.timers.moved = l.timers.due != never
		l.flush()
		return
	}
	l.phase, l.queue = probe.TimersPhase, probe.TimerQueue
	l.enterCallback()
	l.runTimers()
	l.leaveCallback()
	l.native.order.afterTimers(l)
}

// enterCallback and leaveCallback surround each stretch of users' code between
// libuv's call and the return to it.
func (l *Loop) enterCallback() { l.watchdog.enter(l) }

func (l *Loop) leaveCallback() {
	l.scope = &l.emptyScope
	l.watchdog.leave()
	l.flush()
}

// flush tells libuv what has changed. Doing so once, as a callback returns,
// keeps C out of the calls that schedule.
func (l *Loop) flush() {
	n := &l.native
	l.chain = chain{}
	if l.stopped.Load() {
		if l.life.stage != closing {
			uverr.Must(l.Raw().Stop())
		}
		return
	}
	if l.timers.moved {
		l.timers.moved = false
		// In this order, a delay between the two readings can only make the
		// timer early, which the next pass corrects.
		uverr.Must(l.Raw().UpdateTime())
		uverr.Must(n.timer.Start(l.timers.until(l.timers.due), 0, n.onTimer))
	}
	if want := l.timers.referenced > 0; want != n.timerReferenced {
		n.timerReferenced = want
		core.SetRef(n.timer, want)
	}
	if want := l.inbox.holds > 0; want != n.asyncReferenced {
		n.asyncReferenced = want
		core.SetRef(n.async, want)
	}
	if want := l.immediates.referenced > 0; want != n.spinning {
		n.spinning = want
		if want {
			uverr.Must(n.idle.Spin())
		} else {
			uverr.Must(n.idle.Stop())
		}
	}
}

// wake has the loop look at its inbox and its stop flag. Any goroutine may
// call it.
func (l *Loop) wake() { uverr.Must(l.native.async.Send()) }

// host is the Loop as a [core.Host].
type host Loop

func (h *host) Scope() core.Scope {
	if !(*Loop)(h).scoped() {
		return nil
	}
	return h.scope
}

func (h *host) BeforeCallback(s core.Scope) {
	(*Loop)(h).enterCallback()
	if s != nil {
		s.Enter()
	}
}

func (h *host) AfterCallback(failure *PanicError) {
	l := (*Loop)(h)
	if l.afterMacrotask(failure) {
		l.checkpoint()
	}
	l.leaveCallback()
}

// Loop gives a module the loop behind core.CurrentHost.
func (h *host) Loop() *Loop { return (*Loop)(h) }

func (h *host) Flush() { (*Loop)(h).flush() }

func (h *host) Abandon() {
	l := (*Loop)(h)
	l.draining = 0
	l.Fail(ErrGoexit)
	l.shutDown()
}

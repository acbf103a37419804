// Package adapter presents package uv to the scenario interpreter, through the
// public API alone.
package adapter

import (
	"cmp"
	"context"
	"io/fs"
	"time"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
)

// Runner runs scenarios on a uv loop with the given checkpoint rule and
// further options.
func Runner(rule uv.CheckpointRule, opts ...uv.Option) looptest.Runner {
	return func(ctx context.Context, main func(looptest.Loop)) error {
		all := append([]uv.Option{uv.WithContext(ctx), uv.WithCheckpoints(rule)}, opts...)
		p := new(process)
		err := uv.Run(func(l *uv.Loop) {
			l.OnExit(p.beginExit)
			main(loop{l, p})
		}, all...)
		p.endExit(err)
		return err
	}
}

// FullLoop is what a [Runner] makes: a loop with every feature.
type FullLoop interface {
	looptest.Loop
	looptest.Intervals
	looptest.Immediates
	looptest.Ticks
	looptest.Microtasks
	looptest.IO
	looptest.Closes
	looptest.ExitHooks
	looptest.Reports
	looptest.Promises
	looptest.Combinators
	looptest.Tasks
	looptest.Jobs
	looptest.Posts
	looptest.Exits
	looptest.Locals
}

var _ FullLoop = loop{}

type loop struct {
	uv *uv.Loop
	*process
}

// Unwrap returns the uv loop behind one that a [Runner] made.
func Unwrap(l looptest.Loop) *uv.Loop { return l.(loop).uv }

func (l loop) NextTick(fn func())       { l.uv.NextTick(fn) }
func (l loop) QueueMicrotask(fn func()) { l.uv.QueueMicrotask(fn) }

func (l loop) SetTimeout(d time.Duration, fn func()) looptest.Scheduled {
	return l.uv.SetTimeout(javaScriptDelay(d), fn)
}

func (l loop) SetInterval(d time.Duration, fn func()) looptest.Scheduled {
	return l.uv.SetInterval(javaScriptDelay(d), fn)
}

// javaScriptDelay does what Node does with a delay that overflows 32 bits.
func javaScriptDelay(d time.Duration) time.Duration {
	if d > uv.MaxDelay {
		return time.Millisecond
	}
	return d
}

func (l loop) SetImmediate(fn func()) looptest.Scheduled { return l.uv.SetImmediate(fn) }

func (l loop) Stat(fn func()) error {
	_, err := reqs.Stat(".").Start(l.uv.Raw(), func(fs.FileInfo, error) { l.unlessStopped(fn) })
	return err
}

func (l loop) Work(job func() error, done func(error)) error {
	var failure error
	_, err := reqs.QueueWork(l.uv.Raw(), func() { failure = job() }, func(err error) {
		l.unlessStopped(func() { done(cmp.Or(err, failure)) })
	})
	return err
}

func (l loop) Hold() (release func()) { return l.uv.Hold() }

func (l loop) Post(fn func()) error { return l.uv.Post(func() { l.unlessStopped(fn) }) }

// local serves every loop.
var local uv.Local[string]

func (l loop) RunWithLocal(value string, fn func()) { local.Run(l.uv, value, fn) }
func (l loop) Local() (string, bool)                { return local.Get(l.uv) }

func (l loop) CloseHandle(fn func()) error {
	handle, err := handles.NewIdle(l.uv.Raw())
	if err != nil {
		return err
	}
	return handle.Close(func() { l.unlessStopped(fn) })
}

// unlessStopped mirrors Node, which also completes what is in flight at exit,
// but no longer calls into JavaScript.
func (l loop) unlessStopped(fn func()) {
	if !l.uv.Stopped() {
		fn()
	}
}

func (l loop) OnUncaught(fn func(looptest.Reason)) {
	l.uv.OnUncaught(func(err error) { fn(reasonOf(err)) })
}

func (l loop) OnUnhandledRejection(fn func(looptest.Reason)) {
	l.uv.OnUnhandledRejection(func(r *uv.Rejection) { fn(reasonOf(r.Reason)) })
}

func (l loop) OnRejectionHandled(fn func(looptest.Reason)) {
	l.uv.OnRejectionHandled(func(r *uv.Rejection) { fn(reasonOf(r.Reason)) })
}

package adapter_test

import (
	"context"
	"time"

	"github.com/go-libuv/libuv/internal/adapter"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
	"github.com/go-libuv/libuv/uv/uvtest"
)

// right is our loop. Each wrong one embeds it, and spoils a method.
type right interface {
	adapter.FullLoop
	looptest.Blocker
}

// virtual spares the thousands of runs their busy waits.
type virtual struct {
	adapter.FullLoop
	uv *uv.Loop
}

func (l virtual) Block(d time.Duration) { uvtest.Block(l.uv, d) }

func spoiled(rule uv.CheckpointRule, spoil func(right) looptest.Loop) looptest.Runner {
	return func(ctx context.Context, main func(looptest.Loop)) error {
		return adapter.Runner(rule, uvtest.VirtualTime())(ctx, func(l looptest.Loop) {
			main(spoil(virtual{l.(adapter.FullLoop), adapter.Unwrap(l)}))
		})
	}
}

func withRule(rule uv.CheckpointRule) looptest.Runner {
	return spoiled(rule, func(l right) looptest.Loop { return l })
}

func wrong[L interface {
	~struct{ right }
	looptest.Loop
}]() looptest.Runner {
	return spoiled(uv.Node11, func(l right) looptest.Loop { return L{l} })
}

type ticksAsMicrotasks struct{ right }

func (l ticksAsMicrotasks) NextTick(fn func()) { l.QueueMicrotask(fn) }

type microtasksAsTicks struct{ right }

func (l microtasksAsTicks) QueueMicrotask(fn func()) { l.NextTick(fn) }

type synchronousTicks struct{ right }

func (synchronousTicks) NextTick(fn func()) { fn() }

type immediateAsZeroTimeout struct{ right }

func (l immediateAsZeroTimeout) SetImmediate(fn func()) looptest.Scheduled {
	return l.SetTimeout(0, fn)
}

type closeAsImmediate struct{ right }

func (l closeAsImmediate) CloseHandle(fn func()) error {
	l.SetImmediate(fn)
	return nil
}

type unrefIgnored struct{ right }

type referenced struct{ *uv.Timer }

func (referenced) Unref() {}

func (l unrefIgnored) SetTimeout(d time.Duration, fn func()) looptest.Scheduled {
	return referenced{l.right.SetTimeout(d, fn).(*uv.Timer)}
}

type refreshIgnored struct{ right }

type stale struct{ *uv.Timer }

func (stale) Refresh() {}

func (l refreshIgnored) SetTimeout(d time.Duration, fn func()) looptest.Scheduled {
	return stale{l.right.SetTimeout(d, fn).(*uv.Timer)}
}

type clearImmediateIgnored struct{ right }

type unstoppable struct{ *uv.Immediate }

func (unstoppable) Stop() bool { return false }

func (l clearImmediateIgnored) SetImmediate(fn func()) looptest.Scheduled {
	return unstoppable{l.right.SetImmediate(fn).(*uv.Immediate)}
}

type rejectionsUnreported struct{ right }

func (l rejectionsUnreported) OnUnhandledRejection(func(looptest.Reason)) {
	l.right.OnUnhandledRejection(func(looptest.Reason) {})
}

type beforeExitAsExit struct{ right }

func (l beforeExitAsExit) OnceBeforeExit(fn func()) { l.OnceExit(fn) }

// slowAwait wraps what it awaits in a new promise, as Node 10 did.
type slowAwait struct{ right }

func (l slowAwait) Async(body func(func(looptest.Promise) looptest.Outcome) looptest.Outcome) looptest.Promise {
	return l.right.Async(func(await func(looptest.Promise) looptest.Outcome) looptest.Outcome {
		return body(func(p looptest.Promise) looptest.Outcome {
			return await(l.NewPromise(func(resolve func(looptest.Outcome)) { resolve(looptest.Outcome{Promise: p}) }))
		})
	})
}

// eagerAdoption has promises of its own, which adopt another in no turn at all.
// They cannot reject, so it has no more than timeouts and microtasks besides.
type eagerAdoption struct {
	looptest.Loop
	looptest.Microtasks
	looptest.Blocker
}

type eagerPromise struct {
	loop     eagerAdoption
	resolved bool
	outcome  *looptest.Outcome
	waiting  []func(looptest.Outcome)
}

func (l eagerAdoption) NewPromise(executor func(func(looptest.Outcome))) looptest.Promise {
	p := &eagerPromise{loop: l}
	executor(func(outcome looptest.Outcome) {
		if !p.resolved {
			p.resolved = true
			p.settle(outcome)
		}
	})
	return p
}

func (p *eagerPromise) settle(outcome looptest.Outcome) {
	if outcome.Promise != nil {
		outcome.Promise.(*eagerPromise).subscribe(p.settle)
		return
	}
	p.outcome = &outcome
	for _, fn := range p.waiting {
		fn(outcome)
	}
}

func (p *eagerPromise) subscribe(fn func(looptest.Outcome)) {
	if p.outcome != nil {
		fn(*p.outcome)
	} else {
		p.waiting = append(p.waiting, fn)
	}
}

func (p *eagerPromise) Then(onValue func(string) looptest.Outcome, _ func(looptest.Reason) looptest.Outcome) looptest.Promise {
	return p.loop.NewPromise(func(resolve func(looptest.Outcome)) {
		p.subscribe(func(outcome looptest.Outcome) {
			p.loop.QueueMicrotask(func() {
				if onValue != nil {
					outcome = onValue(outcome.Value)
				}
				resolve(outcome)
			})
		})
	})
}

func (p *eagerPromise) Finally(fn func() looptest.Outcome) looptest.Promise {
	return p.Then(func(value string) looptest.Outcome {
		result := fn()
		if result.Promise == nil {
			result.Promise = p
		}
		return looptest.Outcome{Promise: result.Promise.Then(func(string) looptest.Outcome { return looptest.Outcome{Value: value} }, nil)}
	}, nil)
}

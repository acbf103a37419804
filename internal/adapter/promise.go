package adapter

import (
	"errors"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
)

type promise struct {
	loop *uv.Loop
	uv   *uv.Promise[string]
}

func unwrap(p looptest.Promise) *uv.Promise[string] { return p.(promise).uv }

func mapSlice[T, U any](in []T, fn func(T) U) []U {
	out := make([]U, len(in))
	for i, element := range in {
		out[i] = fn(element)
	}
	return out
}

func reasonOf(err error) looptest.Reason {
	if aggregate, ok := errors.AsType[*uv.AggregateError](err); ok {
		return looptest.Aggregate(mapSlice(aggregate.Errors, func(err error) string { return string(reasonOf(err)) }))
	}
	if reason, ok := errors.AsType[looptest.Reason](err); ok {
		return reason
	}
	if errors.Is(err, uv.ErrCycle) {
		return looptest.TypeError
	}
	return looptest.Reason(err.Error())
}

func outcomeOf(value string, err error) looptest.Outcome {
	if err != nil {
		return looptest.Outcome{Value: string(reasonOf(err)), Thrown: true}
	}
	return looptest.Outcome{Value: value}
}

func settle(r uv.Resolver[string], outcome looptest.Outcome) {
	switch {
	case outcome.Thrown:
		r.Reject(looptest.Reason(outcome.Value))
	case outcome.Promise != nil:
		r.Adopt(unwrap(outcome.Promise))
	default:
		r.Resolve(outcome.Value)
	}
}

func (l loop) wrap(p *uv.Promise[string]) looptest.Promise { return promise{l.uv, p} }

func (l loop) NewPromise(executor func(resolve func(looptest.Outcome))) looptest.Promise {
	return l.wrap(uv.NewPromise(l.uv, func(r uv.Resolver[string]) {
		executor(func(outcome looptest.Outcome) { settle(r, outcome) })
	}))
}

func (p promise) Then(onValue func(string) looptest.Outcome, onReason func(looptest.Reason) looptest.Outcome) looptest.Promise {
	return promise{p.loop, uv.Handle(p.uv, func(value string, err error, r uv.Resolver[string]) {
		switch {
		case err == nil && onValue != nil:
			settle(r, onValue(value))
		case err != nil && onReason != nil:
			settle(r, onReason(reasonOf(err)))
		default:
			settle(r, outcomeOf(value, err))
		}
	})}
}

func (p promise) Finally(fn func() looptest.Outcome) looptest.Promise {
	return promise{p.loop, uv.FinallyPromise(p.uv, func() *uv.Promise[string] {
		outcome := fn()
		switch {
		case outcome.Thrown:
			panic(looptest.Reason(outcome.Value))
		case outcome.Promise != nil:
			return unwrap(outcome.Promise)
		}
		return uv.Resolved(p.loop, outcome.Value)
	})}
}

func (l loop) All(promises []looptest.Promise) looptest.Promise {
	return l.wrap(uv.Convert(uv.All(l.uv, mapSlice(promises, unwrap)...), looptest.List))
}

func (l loop) AllSettled(promises []looptest.Promise) looptest.Promise {
	return l.wrap(uv.Convert(uv.AllSettled(l.uv, mapSlice(promises, unwrap)...), func(results []uv.Result[string]) string {
		return looptest.List(mapSlice(results, func(r uv.Result[string]) string { return outcomeOf(r.Value, r.Err).String() }))
	}))
}

func (l loop) Race(promises []looptest.Promise) looptest.Promise {
	return l.wrap(uv.Race(l.uv, mapSlice(promises, unwrap)...))
}

func (l loop) Any(promises []looptest.Promise) looptest.Promise {
	return l.wrap(uv.Any(l.uv, mapSlice(promises, unwrap)...))
}

func (l loop) Async(body func(await func(looptest.Promise) looptest.Outcome) looptest.Outcome) looptest.Promise {
	return l.wrap(uv.AsyncHandle(l.uv, func(t *uv.Task, r uv.Resolver[string]) {
		settle(r, body(func(p looptest.Promise) looptest.Outcome { return outcomeOf(unwrap(p).Await(t)) }))
	}))
}

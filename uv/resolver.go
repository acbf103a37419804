package uv

import (
	"cmp"

	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/uverr"
)

// A Resolver settles one promise. The first call of any of its methods decides,
// and later ones do nothing.
//
// Any goroutine may use it. From outside the loop the call is posted, so keep
// the loop alive with [Loop.Hold]; it does nothing once the loop has stopped.
type Resolver[T any] struct {
	loop *Loop
	p    *Promise[T]
}

func (p *Promise[T]) resolver() Resolver[T] { return Resolver[T]{p.loop(), p} }

// Resolve fulfils the promise with v.
func (r Resolver[T]) Resolve(v T) {
	switch {
	case !r.onLoop("uv.Resolver.Resolve"):
		r.postResolve(v)
	case r.p.state() == pending:
		r.p.settle(v, nil, 0)
	}
}

// postResolve is apart so that only this path moves v to the heap.
func (r Resolver[T]) postResolve(v T) { r.loop.post(func() { r.Resolve(v) }) }

// Reject rejects the promise with err, or with an error that says so if err is
// nil.
func (r Resolver[T]) Reject(err error) {
	switch {
	case !r.onLoop("uv.Resolver.Reject"):
		origin := originOf(callers())
		r.loop.post(func() { r.p.fail(err, origin) })
	default:
		r.p.fail(err, 0)
	}
}

// Settle is [Resolver.Reject] with err, or [Resolver.Resolve] with v if err is nil.
// It takes the results of a call as they come: r.Settle(strconv.Atoi(text)).
func (r Resolver[T]) Settle(v T, err error) {
	if err != nil {
		r.Reject(err)
	} else {
		r.Resolve(v)
	}
}

// Adopt makes the promise settle as source does, which as in JavaScript takes
// two microtasks more than a value. It rejects the promise if source is nil,
// the promise itself, or of another loop.
func (r Resolver[T]) Adopt(source *Promise[T]) {
	switch {
	case !r.onLoop("uv.Resolver.Adopt"):
		r.loop.post(func() { r.Adopt(source) })
	case r.p.state() == pending:
		r.p.adopt(source, 0)
	}
}

func (r Resolver[T]) onLoop(op string) bool {
	insist(r.p != nil, op, errNilPromise)
	return r.loop.core.Owned()
}

func (p *Promise[T]) adopt(source *Promise[T], origin probe.Code) {
	err := source.usableOn(p.loop())
	if source == p {
		err = ErrCycle
	}
	if err != nil {
		p.reject(uverr.Refuse("uv.Adopt", err), origin)
		return
	}
	p.become(following, p.record.link)
	p.loop().microtasks.Push(&adoption[T]{source: source, target: p, origin: origin})
}

// An adoption runs twice: to subscribe, and to pass the outcome on.
type adoption[T any] struct {
	source, target *Promise[T]
	origin         probe.Code
	subscribed     bool
}

func (a *adoption[T]) run() {
	if a.subscribed {
		v, err := a.source.outcome()
		a.target.settle(v, err, cmp.Or(a.origin, a.source.origin()))
		return
	}
	a.subscribed = true
	a.source.subscribe(a)
}

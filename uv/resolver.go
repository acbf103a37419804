package uv

import "github.com/go-libuv/libuv/internal/core"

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
		r.p.settle(v, nil)
	}
}

// postResolve is apart so that only this path moves v to the heap.
func (r Resolver[T]) postResolve(v T) { r.loop.post(func() { r.Resolve(v) }) }

// Reject rejects the promise with err, or with an error that says so if err is
// nil.
func (r Resolver[T]) Reject(err error) {
	switch {
	case !r.onLoop("uv.Resolver.Reject"):
		r.loop.post(func() { r.Reject(err) })
	case r.p.state() == pending:
		r.p.reject(err)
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
		r.p.adopt(source)
	}
}

func (r Resolver[T]) onLoop(op string) bool {
	insist(r.p != nil, op, errNilPromise)
	return r.loop.core.Owned()
}

func (p *Promise[T]) adopt(source *Promise[T]) {
	err := source.usableOn(p.loop())
	if source == p {
		err = ErrCycle
	}
	if err != nil {
		p.reject(core.Refuse("uv.Adopt", err))
		return
	}
	p.become(following, p.ties.link)
	p.loop().microtasks.Push(&adoption[T]{source: source, target: p})
}

// An adoption runs twice: to subscribe, and to pass the outcome on.
type adoption[T any] struct {
	source, target *Promise[T]
	subscribed     bool
}

func (a *adoption[T]) run() {
	if a.subscribed {
		a.target.settle(a.source.outcome())
		return
	}
	a.subscribed = true
	a.source.subscribe(a)
}

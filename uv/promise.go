package uv

import (
	"cmp"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/probe"
)

// A Promise is the outcome of an operation: a value or an error. Its handlers
// run in the same microtask as they would in JavaScript.
//
// A pending promise does not keep its loop alive.
type Promise[T any] struct {
	promise
	value T
}

// promise is the part of a Promise that does not depend on its type.
type promise struct{ record *record }

// A record holds a promise's loop, state and handlers. The promises of a long chain
// share one, to spare the collector.
type record struct {
	loop *Loop
	// link is one reaction or a *reactionList while the promise is pending, and
	// its *Rejection once it is rejected.
	link   job
	state  promiseState
	shared bool // so it never changes: a promise gets another record instead
}

// standalone is a promise and its own record in one allocation.
type standalone[T any] struct {
	Promise[T]
	own record
}

func (s *standalone[T]) init(l *Loop) *Promise[T] {
	s.own.loop, s.record = l, &s.own
	return &s.Promise
}

func (p *promise) loop() *Loop { return p.record.loop }

func (p *promise) state() promiseState { return p.record.state }

func (p *promise) become(state promiseState, link job) {
	switch r := p.record; {
	case !r.shared:
		r.state, r.link = state, link
	case state == fulfilled:
		p.record = &r.loop.fulfilledRecord
	default:
		p.record = &record{loop: r.loop, link: link, state: state}
	}
}

type promiseState uint8

const (
	pending   promiseState = iota
	following              // it has adopted another promise
	fulfilled
	rejected
)

// A Result is the outcome of a settled promise. Err is nil if it was fulfilled.
type Result[T any] struct {
	Value T
	Err   error
}

func newPromise[T any](l *Loop) *Promise[T] { return new(standalone[T]).init(l) }

// NewPromise is new Promise(executor). executor runs at once, and a panic in it
// is a call to Reject.
func NewPromise[T any](l *Loop, executor func(Resolver[T])) *Promise[T] {
	l.accept("uv.NewPromise", executor != nil)
	p := newPromise[T](l)
	p.try(func() { executor(p.resolver()) })
	return p
}

// WithResolvers is Promise.withResolvers: a pending promise, and the means to
// settle it.
func WithResolvers[T any](l *Loop) (*Promise[T], Resolver[T]) {
	l.own("uv.WithResolvers")
	p := newPromise[T](l)
	return p, p.resolver()
}

// Resolved returns a promise that is fulfilled with v.
func Resolved[T any](l *Loop, v T) *Promise[T] {
	l.own("uv.Resolved")
	return &Promise[T]{promise{&l.fulfilledRecord}, v}
}

// Rejected returns a promise that is rejected with err.
func Rejected[T any](l *Loop, err error) *Promise[T] {
	l.own("uv.Rejected")
	p := newPromise[T](l)
	p.reject(err, 0)
	return p
}

// try runs users' code whose panic rejects p.
func (p *promise) try(fn func()) {
	if failure := core.Try(fn); failure != nil {
		p.fail(failure, 0)
	}
}

// fail rejects p, unless it is decided already.
func (p *promise) fail(err error, origin probe.Code) {
	if p.state() == pending {
		p.reject(err, origin)
	}
}

func (p *Promise[T]) settle(v T, err error, origin probe.Code) {
	if err != nil {
		p.reject(err, origin)
		return
	}
	p.value = v
	p.fulfil()
}

func (p *promise) fulfil() {
	reactions := p.record.link
	p.become(fulfilled, nil)
	p.loop().trigger(reactions)
}

// reject rejects p. origin is the code that made or decided p, for the report if
// nobody handles it. If that is zero, the caller's stack stands in.
func (p *promise) reject(err error, origin probe.Code) {
	reactions, rejection := p.record.link, &Rejection{Reason: cmp.Or(err, errNilReason), origin: origin}
	p.become(rejected, rejection)
	if !hasHandler(reactions) {
		p.loop().trackRejection(rejection)
	}
	p.loop().trigger(reactions)
}

func (p *promise) rejection() *Rejection { return p.record.link.(*Rejection) }

func (p *promise) settled() bool { return p.state() >= fulfilled }

func (p *Promise[T]) outcome() (T, error) {
	if p.state() == rejected {
		return p.value, p.rejection().Reason
	}
	return p.value, nil
}

// usableOn says why p cannot be used on l, if it cannot.
func (p *Promise[T]) usableOn(l *Loop) error {
	switch {
	case p == nil || p.record == nil:
		return errNilPromise
	case p.loop() != l:
		return errOtherLoop
	}
	return nil
}

package uv

import (
	"github.com/petermattis/goid"

	"github.com/go-libuv/libuv/internal/probe"
)

// A handler derives one promise's outcome from another's.
type handler[T, U any] interface {
	Apply(source *Promise[T], result *Promise[U])
}

// A derived promise is its own reaction, so that Then allocates once.
type derived[T, U any, H handler[T, U]] struct {
	standalone[U]
	source  *Promise[T]
	handler H
}

func derive[T, U any, H handler[T, U]](op string, source *Promise[T], h H, hasCallbacks bool) *Promise[U] {
	if source == nil || source.record == nil || !source.loop().core.Knows(goid.Get()) || !hasCallbacks { // inlined by hand
		source.acceptHandler(op, hasCallbacks)
	}
	l := source.loop()
	var result *Promise[U]
	if !l.scoped() {
		result = extendChain[T, U](&l.chain, source, h)
	}
	if result == nil {
		d := &derived[T, U, H]{source: source, handler: h}
		result = d.init(l)
		source.subscribe(l.inScope(d))
	}
	l.chain.tail = &result.promise
	return result
}

// acceptHandler is [Loop.accept] on p's loop, which it returns.
func (p *Promise[T]) acceptHandler(op string, hasCallbacks bool) *Loop {
	insist(p != nil && p.record != nil, op, errNilPromise)
	p.loop().accept(op, hasCallbacks)
	return p.loop()
}

func (d *derived[T, U, H]) run() {
	source := d.source
	d.source = nil // or the last promise would pin its whole chain
	apply(&d.handler, source, &d.Promise)
}

// apply runs a handler, and lets go of it.
func apply[T, U any, H handler[T, U]](slot *H, source *Promise[T], result *Promise[U]) {
	var none H
	l, h := result.loop(), *slot
	*slot, l.deciding = none, &result.promise
	h.Apply(source, result)
	l.deciding = nil
}

// Then is p.then(fn). The result settles with what fn returns. If p is rejected,
// fn does not run and the result is rejected too.
func Then[T, U any](p *Promise[T], fn func(T) (U, error)) *Promise[U] {
	return derive[T, U]("uv.Then", p, onValue[T, U](fn), fn != nil)
}

type onValue[T, U any] func(T) (U, error)

// Apply does settle's work itself, so that only a failure pays for finding its origin.
func (fn onValue[T, U]) Apply(source *Promise[T], result *Promise[U]) {
	if source.state() == rejected {
		result.reject(source.rejection().Reason, probe.CodeOf(fn))
		return
	}
	v, err := fn(source.value)
	if err != nil {
		result.reject(err, probe.CodeOf(fn))
		return
	}
	result.value = v
	result.fulfil()
}

// ThenPromise is [Then] for a handler that returns a promise, which the result
// adopts.
func ThenPromise[T, U any](p *Promise[T], fn func(T) *Promise[U]) *Promise[U] {
	return derive[T, U]("uv.ThenPromise", p, onValueAdopt[T, U](fn), fn != nil)
}

type onValueAdopt[T, U any] func(T) *Promise[U]

func (fn onValueAdopt[T, U]) Apply(source *Promise[T], result *Promise[U]) {
	if source.state() == rejected {
		result.reject(source.rejection().Reason, probe.CodeOf(fn))
	} else {
		result.adopt(fn(source.value), probe.CodeOf(fn))
	}
}

// ThenCatch is p.then(onValue, onError): one of the two runs, and the result
// settles with what it returns.
func ThenCatch[T, U any](p *Promise[T], onValue func(T) (U, error), onError func(error) (U, error)) *Promise[U] {
	return derive[T, U]("uv.ThenCatch", p, onEither[T, U]{onValue, onError}, onValue != nil && onError != nil)
}

type onEither[T, U any] struct {
	onValue func(T) (U, error)
	onError func(error) (U, error)
}

func (h onEither[T, U]) Apply(source *Promise[T], result *Promise[U]) {
	if source.state() == rejected {
		v, err := h.onError(source.rejection().Reason)
		result.settle(v, err, probe.CodeOf(h.onError))
	} else {
		v, err := h.onValue(source.value)
		result.settle(v, err, probe.CodeOf(h.onValue))
	}
}

// Handle is the general form of then. fn gets p's value or error, and decides
// the result through r: so it can choose between a value, an error and another
// promise, as a JavaScript handler can.
func Handle[T, U any](p *Promise[T], fn func(v T, err error, r Resolver[U])) *Promise[U] {
	return derive[T, U]("uv.Handle", p, onOutcome[T, U](fn), fn != nil)
}

type onOutcome[T, U any] func(T, error, Resolver[U])

func (fn onOutcome[T, U]) Apply(source *Promise[T], result *Promise[U]) {
	v, err := source.outcome()
	fn(v, err, result.resolver())
}

// OnSettled calls fn with p's value or error, in the microtask where a handler of
// [Then] would run. It ends a chain: it derives no promise, p's rejection counts as
// handled, and a panic in fn is uncaught.
func (p *Promise[T]) OnSettled(fn func(T, error)) {
	l := p.acceptHandler("uv.OnSettled", fn != nil)
	p.subscribe(l.inScope(&lastHandler[T]{p, fn}))
}

type lastHandler[T any] struct {
	source *Promise[T]
	fn     func(T, error)
}

func (h *lastHandler[T]) run() { h.fn(h.source.outcome()) }

// Catch is p.catch(fn). If p is rejected, the result settles with what fn
// returns; otherwise it has p's value.
func (p *Promise[T]) Catch(fn func(error) (T, error)) *Promise[T] {
	return derive[T, T]("uv.Catch", p, onError[T](fn), fn != nil)
}

type onError[T any] func(error) (T, error)

func (fn onError[T]) Apply(source, result *Promise[T]) {
	if source.state() == rejected {
		v, err := fn(source.rejection().Reason)
		result.settle(v, err, probe.CodeOf(fn))
	} else {
		result.settle(source.value, nil, 0)
	}
}

// Finally is p.finally(fn): fn runs once p is settled, and the result then
// settles as p did, unless fn panics.
func (p *Promise[T]) Finally(fn func()) *Promise[T] {
	cleanUp := func() *Promise[struct{}] {
		fn()
		return Resolved(p.loop(), struct{}{})
	}
	return derive[T, T]("uv.Finally", p, onFinally[T, struct{}](cleanUp), fn != nil)
}

// FinallyPromise is [Promise.Finally] for a handler that returns a promise. The
// result waits for it, and is rejected if it is.
func FinallyPromise[T, U any](p *Promise[T], fn func() *Promise[U]) *Promise[T] {
	return derive[T, T]("uv.FinallyPromise", p, onFinally[T, U](fn), fn != nil)
}

type onFinally[T, U any] func() *Promise[U]

func (fn onFinally[T, U]) Apply(source, result *Promise[T]) {
	result.adopt(Then(fn(), func(U) (T, error) { return source.outcome() }), source.origin())
}

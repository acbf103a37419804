package uv

import (
	"time"

	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/uverr"
)

// All is Promise.all: it is fulfilled with every value, in the order of the
// promises, or rejected as soon as one of them is.
func All[T any](l *Loop, promises ...*Promise[T]) *Promise[[]T] {
	values := make([]T, len(promises))
	c := &combination[T, []T]{origin: callerOfCaller()}
	c.each = func(i int, v T, err error) {
		values[i] = v
		if err != nil {
			c.decide(nil, err)
		}
	}
	c.last = func() { c.decide(values, nil) }
	return c.start("uv.All", l, promises)
}

// AllSettled is Promise.allSettled: it is fulfilled with every outcome, in the
// order of the promises.
func AllSettled[T any](l *Loop, promises ...*Promise[T]) *Promise[[]Result[T]] {
	results := make([]Result[T], len(promises))
	c := new(combination[T, []Result[T]])
	c.each = func(i int, v T, err error) { results[i] = Result[T]{v, err} }
	c.last = func() { c.decide(results, nil) }
	return c.start("uv.AllSettled", l, promises)
}

// Race is Promise.race: it settles as the first of the promises does. With no
// promises it stays pending. Unlike JavaScript's, a race that is over leaves nothing
// with the promises that lost.
func Race[T any](l *Loop, promises ...*Promise[T]) *Promise[T] {
	c := &combination[T, T]{origin: callerOfCaller(), last: func() {}}
	c.each = func(_ int, v T, err error) { c.decide(v, err) }
	return c.start("uv.Race", l, promises)
}

// Any is Promise.any: it is fulfilled as the first of the promises is, or
// rejected with an [*AggregateError] once all of them are.
func Any[T any](l *Loop, promises ...*Promise[T]) *Promise[T] {
	var none T
	errs := make([]error, len(promises))
	c := &combination[T, T]{origin: callerOfCaller()}
	c.each = func(i int, v T, err error) {
		errs[i] = err
		if err == nil {
			c.decide(v, nil)
		}
	}
	c.last = func() { c.decide(none, &AggregateError{errs}) }
	return c.start("uv.Any", l, promises)
}

// Timeout returns a promise that settles as p does, or is rejected with
// [ErrTimeout] if d passes first. It does not cancel the work behind p: for that,
// use [Loop.WithTimeout]. d is read as in [Loop.SetTimeout].
func (p *Promise[T]) Timeout(d time.Duration) *Promise[T] {
	const op = "uv.Timeout"
	var none T
	l := p.acceptHandler(op, true)
	c := &combination[T, T]{origin: callerOfCaller()}
	timer := l.SetTimeout(d, func() { c.decide(none, ErrTimeout) })
	c.each = func(_ int, v T, err error) {
		timer.Stop()
		c.decide(v, err)
	}
	return c.start(op, l, []*Promise[T]{p})
}

// A combination gathers promises into one. It calls each for every outcome, and
// last after all of them, until one of the two has called decide.
type combination[T, R any] struct {
	each   func(index int, v T, err error)
	last   func()
	origin probe.Code

	result  standalone[R]
	members []member[T, R]
	left    int
}

func (c *combination[T, R]) start(op string, l *Loop, promises []*Promise[T]) *Promise[R] {
	l.own(op)
	for _, p := range promises {
		if err := p.usableOn(l); err != nil {
			panic(uverr.Refuse(op, err))
		}
	}
	result := c.result.init(l)
	c.members, c.left = make([]member[T, R], len(promises)), len(promises)
	for i, p := range promises {
		c.members[i] = member[T, R]{c, p, i}
		p.subscribe(&c.members[i])
	}
	if len(promises) == 0 {
		c.last()
	}
	return result
}

// decide settles the result, and leaves nothing of it with the promises that are
// still pending.
func (c *combination[T, R]) decide(v R, err error) {
	for i, m := range c.members {
		c.members[i] = member[T, R]{}
		m.source.dropExpired()
	}
	c.members, c.each, c.last = nil, nil, nil
	c.result.settle(v, err, c.origin)
}

// A member is a combination's reaction to one of its promises.
type member[T, R any] struct {
	of     *combination[T, R] // nil once that is decided
	source *Promise[T]
	index  int
}

func (m *member[T, R]) expired() bool { return m.of == nil }

func (m *member[T, R]) run() {
	c := m.of
	if c == nil {
		return
	}
	v, err := m.source.outcome()
	c.each(m.index, v, err)
	c.left--
	if c.left == 0 && !m.expired() {
		c.last()
	}
}

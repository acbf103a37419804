package uv

import (
	"time"

	"github.com/go-libuv/libuv/internal/core"
)

// All is Promise.all: it is fulfilled with every value, in the order of the
// promises, or rejected as soon as one of them is.
func All[T any](l *Loop, promises ...*Promise[T]) *Promise[[]T] {
	values := make([]T, len(promises))
	return combine("uv.All", l, promises,
		func(i int, v T, err error, result *Promise[[]T]) {
			if values[i] = v; err != nil {
				result.reject(err)
			}
		},
		func(result *Promise[[]T]) { result.settle(values, nil) })
}

// AllSettled is Promise.allSettled: it is fulfilled with every outcome, in the
// order of the promises.
func AllSettled[T any](l *Loop, promises ...*Promise[T]) *Promise[[]Result[T]] {
	results := make([]Result[T], len(promises))
	return combine("uv.AllSettled", l, promises,
		func(i int, v T, err error, _ *Promise[[]Result[T]]) { results[i] = Result[T]{v, err} },
		func(result *Promise[[]Result[T]]) { result.settle(results, nil) })
}

// Race is Promise.race: it settles as the first of the promises does. With no
// promises it stays pending.
func Race[T any](l *Loop, promises ...*Promise[T]) *Promise[T] {
	return combine("uv.Race", l, promises,
		func(_ int, v T, err error, result *Promise[T]) { result.settle(v, err) },
		func(*Promise[T]) {})
}

// Any is Promise.any: it is fulfilled as the first of the promises is, or
// rejected with an [*AggregateError] once all of them are.
func Any[T any](l *Loop, promises ...*Promise[T]) *Promise[T] {
	errs := make([]error, len(promises))
	return combine("uv.Any", l, promises,
		func(i int, v T, err error, result *Promise[T]) {
			if errs[i] = err; err == nil {
				result.settle(v, nil)
			}
		},
		func(result *Promise[T]) { result.reject(&AggregateError{errs}) })
}

// Timeout returns a promise that settles as p does, or is rejected with
// [ErrTimeout] if d passes first. It does not cancel the work behind p. d is
// read as in [Loop.SetTimeout].
func (p *Promise[T]) Timeout(d time.Duration) *Promise[T] {
	const op = "uv.Timeout"
	l := p.acceptHandler(op, true)
	var timer *Timer
	result := combine(op, l, []*Promise[T]{p},
		func(_ int, v T, err error, result *Promise[T]) {
			timer.Stop()
			result.settle(v, err)
		}, nil)
	timer = l.SetTimeout(d, func() { result.fail(ErrTimeout) })
	return result
}

// A combination gathers promises into one.
type combination[T, R any] struct {
	result standalone[R]
	left   int
	each   func(index int, v T, err error, result *Promise[R])
	last   func(result *Promise[R])
}

// combine calls each for every outcome, and last after all of them, for as long
// as neither has settled the result.
func combine[T, R any](
	op string, l *Loop, promises []*Promise[T],
	each func(index int, v T, err error, result *Promise[R]),
	last func(result *Promise[R]),
) *Promise[R] {
	l.own(op)
	for _, p := range promises {
		if err := p.usableOn(l); err != nil {
			panic(core.Refuse(op, err))
		}
	}
	c := &combination[T, R]{left: len(promises), each: each, last: last}
	result := c.result.init(l)
	members := make([]member[T, R], len(promises))
	for i, p := range promises {
		members[i] = member[T, R]{c, p, i}
		p.subscribe(&members[i])
	}
	if len(promises) == 0 {
		last(result)
	}
	return result
}

type member[T, R any] struct {
	of     *combination[T, R]
	source *Promise[T]
	index  int
}

func (m *member[T, R]) expired() bool { return m.of.result.settled() }

func (m *member[T, R]) run() {
	if m.expired() {
		return
	}
	c := m.of
	v, err := m.source.outcome()
	c.each(m.index, v, err, &c.result.Promise)
	if c.left--; c.left == 0 && !m.expired() {
		c.last(&c.result.Promise)
	}
}

package uv

import (
	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/uverr"
)

// A SingleFlight lets the tasks that want the same thing at once share one call, as
// in filling a cache. golang.org/x/sync/singleflight would block the loop.
type SingleFlight[K comparable, V any] struct {
	loop    *Loop
	flights map[K]*flight[V]
}

type flight[V any] struct {
	asyncResult[V]
	body func(*Task) (V, error)
	land func()
}

// NewSingleFlight returns one with no calls under way.
func NewSingleFlight[K comparable, V any](l *Loop) *SingleFlight[K, V] {
	l.own("uv.NewSingleFlight")
	return &SingleFlight[K, V]{loop: l, flights: map[K]*flight[V]{}}
}

// Do is [Async], unless a call for key is under way: then it returns that one's
// promise. Outcomes are not kept. The call has a task of its own, so a caller can give
// up with [Promise.AwaitContext] and the others still get the result.
//
// If body asks for its own key, that promise is rejected with [ErrDeadlock].
func (s *SingleFlight[K, V]) Do(key K, body func(t *Task) (V, error)) *Promise[V] {
	const op = "uv.SingleFlight.Do"
	insist(s != nil && s.loop != nil, op, uverr.ErrZeroValue)
	l := s.loop
	l.accept(op, body != nil)
	switch f := s.flights[key]; {
	case f == nil:
	case l.tasks.running == &f.task:
		return Rejected[V](l, uverr.Refuse(op, ErrDeadlock))
	default:
		return &f.result.Promise
	}
	f := &flight[V]{body: body}
	f.land = func() {
		if s.flights[key] == f {
			delete(s.flights, key)
		}
	}
	s.flights[key] = f
	result := f.result.init(l)
	l.spawn(&f.task, f, probe.CodeOf(body))
	return result
}

// Forget makes the next Do for key start a new call. One that is under way goes on for
// those who have its promise.
func (s *SingleFlight[K, V]) Forget(key K) {
	const op = "uv.SingleFlight.Forget"
	insist(s != nil && s.loop != nil, op, uverr.ErrZeroValue)
	s.loop.own(op)
	delete(s.flights, key)
}

func (f *flight[V]) call(t *Task) {
	body, land := f.body, f.land
	f.body, f.land = nil, nil
	defer land()
	v, err := body(t)
	f.result.settle(v, err, t.code())
}

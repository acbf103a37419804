package uv

import (
	"context"
	"sync"

	"github.com/go-libuv/libuv/internal/uverr"
)

// A Lane runs blocking calls off the loop one at a time, first in, first out: the
// commands for one Redis connection, say, or the lines of a journal. It has a goroutine
// only while it has calls, and needs no closing.
type Lane struct {
	loop *Loop

	mu      sync.Mutex
	calls   []func()
	running bool
}

// NewLane returns an empty lane.
func NewLane(l *Loop) *Lane {
	l.own("uv.NewLane")
	return &Lane{loop: l}
}

// GoOn is [GoContext] on a lane: fn begins when the lane's earlier calls have ended,
// and the promises settle in that order. If ctx has ended by then, or the loop has
// stopped, fn is skipped, and the promise is rejected with the cause.
//
// fn must not wait for a later call on its own lane.
func GoOn[T any](ctx context.Context, lane *Lane, fn func(ctx context.Context) (T, error)) *Promise[T] {
	const op = "uv.GoOn"
	insist(lane != nil && lane.loop != nil, op, uverr.ErrZeroValue)
	j := newOffLoop(op, lane.loop, fn)
	j.bind(ctx, op)
	lane.add(j.onGoroutine())
	return &j.result.Promise
}

func (lane *Lane) add(call func()) {
	lane.mu.Lock()
	defer lane.mu.Unlock()
	lane.calls = append(lane.calls, call)
	if !lane.running {
		lane.running = true
		go lane.run()
	}
}

func (lane *Lane) run() {
	empty := false
	defer func() {
		if !empty { // a call has ended this goroutine with Goexit
			go lane.run()
		}
	}()
	for call := lane.next(); call != nil; call = lane.next() {
		call()
	}
	empty = true
}

// next takes the oldest call. If there is none, the lane's goroutine must end.
func (lane *Lane) next() (call func()) {
	lane.mu.Lock()
	defer lane.mu.Unlock()
	if len(lane.calls) == 0 {
		lane.calls, lane.running = nil, false
		return nil
	}
	call, lane.calls[0] = lane.calls[0], nil
	lane.calls = lane.calls[1:]
	return call
}

package uv

import (
	"context"
	"errors"
	"iter"

	"github.com/go-libuv/libuv/internal/uverr"
)

// ErrQueueClosed refuses a value for a [Queue] that is closed.
var ErrQueueClosed = errors.New("the queue is closed")

var errNegativeCapacity = errors.New("the capacity is negative")

// A Queue is a channel between the tasks of one loop. A task that has to wait is
// suspended, and goes on as a microtask; senders and receivers are each served in the
// order that they came.
//
// A call that returns its context's cause has sent or taken nothing. Like a pending
// promise, a queue does not keep the loop alive.
type Queue[T any] struct {
	loop     *Loop
	capacity int
	values   []T
	closed   bool

	senders, receivers waitLine[handOff[T]]
}

// A handOff is the value that a task waits to give or to get.
type handOff[T any] struct {
	value  T
	passed bool
}

// NewQueue returns a queue that holds up to capacity values. With zero, each sender
// waits for a receiver. It panics if capacity is negative.
func NewQueue[T any](l *Loop, capacity int) *Queue[T] {
	const op = "uv.NewQueue"
	l.own(op)
	insist(capacity >= 0, op, errNegativeCapacity)
	return &Queue[T]{loop: l, capacity: capacity}
}

// Send adds v, and suspends t while the queue is full. If that is closed first, the
// error is [ErrQueueClosed].
func (q *Queue[T]) Send(ctx context.Context, t *Task, v T) error {
	const op = "uv.Queue.Send"
	if err := q.checkWait(ctx, op, t); err != nil || q.offer(v) {
		return err
	}
	if !q.closed {
		if sent, err := q.senders.wait(ctx, t, handOff[T]{value: v}); err != nil || sent.passed {
			return err
		}
	}
	return uverr.Refuse(op, ErrQueueClosed)
}

// TrySend adds v unless the queue is full or closed, and reports whether it did. It
// needs no task.
func (q *Queue[T]) TrySend(v T) bool {
	q.owner().own("uv.Queue.TrySend")
	return q.offer(v)
}

func (q *Queue[T]) offer(v T) (taken bool) {
	if q.closed {
		return false
	}
	if receiver := q.receivers.wakeFirst(); receiver != nil {
		*receiver = handOff[T]{v, true}
		return true
	}
	if len(q.values) == q.capacity {
		return false
	}
	q.values = append(q.values, v)
	return true
}

// Recv takes the oldest value, and suspends t while there is none. ok is false once
// the queue is closed and empty, and with an error.
func (q *Queue[T]) Recv(ctx context.Context, t *Task) (v T, ok bool, err error) {
	if err := q.checkWait(ctx, "uv.Queue.Recv", t); err != nil {
		return v, false, err
	}
	v, ok = q.take()
	if ok || q.closed {
		return v, ok, nil
	}
	received, err := q.receivers.wait(ctx, t, handOff[T]{})
	return received.value, received.passed, err
}

// TryRecv takes the oldest value if there is one. It needs no task.
func (q *Queue[T]) TryRecv() (v T, ok bool) {
	q.owner().own("uv.Queue.TryRecv")
	return q.take()
}

func (q *Queue[T]) take() (v T, ok bool) {
	if sender := q.senders.wakeFirst(); sender != nil {
		q.values, sender.passed = append(q.values, sender.value), true
	}
	if len(q.values) == 0 {
		return v, false
	}
	v, q.values[0] = q.values[0], v
	q.values = q.values[1:]
	if len(q.values) == 0 {
		q.values = nil // or a burst's array would stay
	}
	return v, true
}

// All is for await: it yields each value until the queue is closed and empty. A break
// leaves the other values in the queue. It panics with any error of [Queue.Recv], but
// for the end of the loop.
func (q *Queue[T]) All(t *Task) iter.Seq[T] {
	return func(yield func(T) bool) {
		for {
			v, ok, err := q.Recv(context.Background(), t)
			if err != nil && !errors.Is(err, ErrStopped) {
				panic(err)
			}
			if !ok || !yield(v) {
				return
			}
		}
	}
}

// Len returns the number of values in the queue, not counting those of waiting senders.
func (q *Queue[T]) Len() int {
	q.owner().own("uv.Queue.Len")
	return len(q.values)
}

// Close refuses further values, and those of the senders that wait. Receivers still
// get what the queue holds. Later calls do nothing.
func (q *Queue[T]) Close() {
	const op = "uv.Queue.Close"
	insist(q.owner() != nil, op, uverr.ErrZeroValue)
	if !q.loop.ownUnlessStopped(op) {
		return
	}
	q.closed = true
	for q.senders.wakeFirst() != nil || q.receivers.wakeFirst() != nil {
		continue
	}
}

// owner is nil for a nil or zero queue.
func (q *Queue[T]) owner() *Loop {
	if q == nil {
		return nil
	}
	return q.loop
}

func (q *Queue[T]) checkWait(ctx context.Context, op string, t *Task) error {
	if err := q.owner().checkTask(op, t); err != nil {
		return err
	}
	return t.checkWait(ctx, op)
}

package uv

import (
	"context"
	"errors"
	"iter"

	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv/events"
)

// MaxPendingEvents is how far a range over [Events] may fall behind its emitter.
const MaxPendingEvents = 1 << 20

// ErrTooManyEvents ends a range over [Events] that has fallen too far behind.
var ErrTooManyEvents = errors.New("events come faster than the task takes them, and more than MaxPendingEvents are waiting")

// Events is for await over events.on: it yields what emitter emits from the start of
// the range, and suspends t between events. Those that come while the body awaits are
// kept, in order. Its listener is removed however the range ends.
//
// The last pair has an error: ctx's cause or [ErrTooManyEvents], each after the events
// that came before it.
func Events[T any](ctx context.Context, t *Task, emitter *events.Emitter[T]) iter.Seq2[T, error] {
	const op = "uv.Events"
	return func(yield func(T, error) bool) {
		var none T
		err := t.checkWait(ctx, op)
		if err == nil && emitter == nil {
			err = uverr.Refuse(op, uverr.ErrZeroValue)
		}
		if err != nil {
			yield(none, err)
			return
		}
		pending := NewQueue[T](t.loop, MaxPendingEvents)
		defer emitter.Off(emitter.On(func(event T) {
			if ctx.Err() == nil && !pending.TrySend(event) {
				pending.Close()
			}
		}))
		for err == nil {
			event, ok := pending.TryRecv()
			if !ok {
				event, ok, err = pending.Recv(ctx, t)
			}
			if !ok && err == nil {
				err = uverr.Refuse(op, ErrTooManyEvents)
			}
			if !yield(event, err) {
				return
			}
		}
	}
}

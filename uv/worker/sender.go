package worker

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
)

// DefaultHighWaterMark is how many unread messages make Send report that the receiver
// has fallen behind.
const DefaultHighWaterMark = 1024

// ErrClosed says that the other side takes no more messages: the worker has closed its
// port, has ended or is being terminated.
var ErrClosed = errors.New("worker: the other side takes no more messages")

// A sender is the half that a [Worker] and a [Port] have in common.
type sender[T any] struct {
	loop            *uv.Loop
	values          uv.Snapshot // for every event: those of the call of Start, and none in the worker
	outbox          *mailbox[T]
	highWaterMark   int64
	needsDrain      bool
	receiverEnded   bool
	onFlushed       events.Emitter[error] // has a listener for each Flush that waits
	onDrain         module.Signal
	onWaitingChange func() // called when isWaiting may have changed
}

func newSender[T any](l *uv.Loop, outbox *mailbox[T], onWaitingChange func()) sender[T] {
	return sender[T]{loop: l, values: l.Snapshot(), outbox: outbox, highWaterMark: DefaultHighWaterMark, onWaitingChange: onWaitingChange}
}

func (s *sender[T]) send(message T) (ready bool, err error) {
	if err := s.loop.Check("worker.Send"); err != nil {
		return false, err
	}
	unread := s.outbox.put(message)
	if unread == 0 {
		return false, ErrClosed
	}
	if unread >= s.highWaterMark && !s.needsDrain {
		s.needsDrain = true
		s.awaitDrain()
	}
	return unread < s.highWaterMark, nil
}

// Buffered returns how many of the messages sent have not been given to a listener.
// After a worker's exit, its parent can so tell what it never read. Any goroutine may
// call it.
func (s *sender[T]) Buffered() int {
	if s.outbox == nil {
		return 0
	}
	return int(s.outbox.unread.Load())
}

// SetHighWaterMark takes the place of [DefaultHighWaterMark] for this sender. Lower it
// for large messages. Less than one counts as one.
func (s *sender[T]) SetHighWaterMark(messages int) {
	module.Own(s.loop, "worker.SetHighWaterMark")
	s.highWaterMark = int64(messages)
}

// OnDrain listens for the moment when a receiver that had fallen behind has been given
// every message.
func (s *sender[T]) OnDrain(fn func()) (remove func()) {
	return s.trackListener(module.ListenFor(s.loop, "worker.OnDrain", &s.onDrain, fn))
}

// trackListener calls onWaitingChange for a new listener, and again for its removal.
func (s *sender[T]) trackListener(remove func()) func() {
	s.onWaitingChange()
	return func() {
		remove()
		s.onWaitingChange()
	}
}

// Flush returns a promise that is fulfilled once the receiver has been given every
// message, or rejected with [ErrClosed] if it ends first.
func (s *sender[T]) Flush() *uv.Promise[struct{}] { return s.FlushContext(context.Background()) }

// FlushContext is Flush that is rejected with the cause when ctx ends. The messages stay sent.
func (s *sender[T]) FlushContext(ctx context.Context) *uv.Promise[struct{}] {
	const op = "worker.Flush"
	module.Own(s.loop, op)
	if ctx == nil {
		return uv.Rejected[struct{}](s.loop, uverr.Refuse(op, uverr.ErrNilContext))
	}
	promise, resolver := uv.WithResolvers[struct{}](s.loop)
	var listener events.Listener[error]
	unwatch := s.loop.OnDone(ctx, func(cause error) {
		s.onFlushed.Off(listener)
		s.onWaitingChange()
		resolver.Reject(cause)
	})

	s.onFlushed.SetLimit(0)
	listener = s.onFlushed.Once(func(err error) {
		unwatch()
		resolver.Settle(struct{}{}, cmp.Or(context.Cause(ctx), err))
	})
	if s.receiverEnded || s.Buffered() == 0 {
		s.settleFlushes()
	} else {
		s.awaitDrain()
	}
	return promise
}

// isWaiting reports whether any code will run when the receiver catches up.
func (s *sender[T]) isWaiting() bool {
	return s.onFlushed.Len() > 0 || s.needsDrain && s.onDrain.Len() > 0
}

func (s *sender[T]) awaitDrain() {
	s.onWaitingChange()
	s.outbox.whenEmpty(func() { s.post(s.drained) })
}

func (s *sender[T]) drained() {
	if s.Buffered() > 0 { // more was sent meanwhile
		s.awaitDrain()
		return
	}
	neededDrain := s.needsDrain
	s.needsDrain = false
	s.settleFlushes()
	if neededDrain && !s.receiverEnded {
		s.onDrain.Emit(struct{}{})
	}
}

func (s *sender[T]) settleFlushes() {
	var err error
	if s.Buffered() > 0 {
		err = ErrClosed
	}
	s.onFlushed.Emit(err)
	s.onWaitingChange()
}

// post is [uv.Loop.Post] for an event, which is dropped if the loop has stopped.
func (s *sender[T]) post(emit func()) {
	_ = s.loop.Post(func() {
		if !s.loop.Stopped() {
			s.values.Run(emit)
		}
	})
}

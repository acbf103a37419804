package uv

import (
	"context"
	"errors"

	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/uverr"
)

// ErrChannelClosed is the error of a [Send] on a closed channel.
var ErrChannelClosed = errors.New("send on a closed channel")

var errNilChannel = errors.New("a nil channel, which is never ready")

// Recv is v, ok := <-ch for a task: it suspends t, and keeps the loop alive, until ch
// has a value or is closed. If ctx ends first, it returns the cause and has taken
// nothing. A value that was taken is returned, even if ctx or the loop has ended
// meanwhile.
//
// The tasks that receive from one channel are served in the order that they came.
func Recv[T any](ctx context.Context, t *Task, ch <-chan T) (v T, ok bool, err error) {
	const op = "uv.Recv"
	if ch == nil {
		return v, false, uverr.Refuse(op, errNilChannel)
	}
	r := &receive[T]{ch: ch}
	err = t.useChannel(ctx, op, ch, r)
	return r.value, r.ok, err
}

// Send is ch <- v for a task: it suspends t, and keeps the loop alive, until ch has
// taken v. If it returns an error, such as ctx's cause or [ErrChannelClosed], it has
// sent nothing.
//
// The values that a loop's tasks send on one channel keep their order.
func Send[T any](ctx context.Context, t *Task, ch chan<- T, v T) error {
	const op = "uv.Send"
	if ch == nil {
		return uverr.Refuse(op, errNilChannel)
	}
	s := &send[T]{ch: ch, value: v}
	if err := t.useChannel(ctx, op, ch, s); err != nil || !s.closed {
		return err
	}
	return uverr.Refuse(op, ErrChannelClosed)
}

// A channelOp is one send or receive. Both methods report whether it took place.
type channelOp interface {
	try() bool
	// block gives up when either channel is closed.
	block(cancelled, stopped <-chan struct{}) bool
}

type receive[T any] struct {
	ch    <-chan T
	value T
	ok    bool
}

func (r *receive[T]) try() bool {
	select {
	case r.value, r.ok = <-r.ch:
		return true
	default:
		return false
	}
}

func (r *receive[T]) block(cancelled, stopped <-chan struct{}) bool {
	select {
	case r.value, r.ok = <-r.ch:
		return true
	case <-cancelled:
	case <-stopped:
	}
	return false
}

type send[T any] struct {
	ch     chan<- T
	value  T
	closed bool
}

func (s *send[T]) try() (over bool) {
	defer s.noteClosed(&over)
	select {
	case s.ch <- s.value:
		return true
	default:
		return false
	}
}

func (s *send[T]) block(cancelled, stopped <-chan struct{}) (over bool) {
	defer s.noteClosed(&over)
	select {
	case s.ch <- s.value:
		return true
	case <-cancelled:
	case <-stopped:
	}
	return false
}

// noteClosed must be deferred directly.
func (s *send[T]) noteClosed(over *bool) {
	if recover() != nil {
		s.closed, *over = true, true
	}
}

// channels is a loop's sends and receives.
type channels struct {
	// For each channel and direction that a task is waiting on, the tasks behind it.
	lines map[any]*waitLine[struct{}]
	// How many have taken place since a task last waited for one.
	atOnce int
}

// mostAtOnce keeps a channel that is always ready from starving the loop: after so
// many operations, one waits for the poll phase.
const mostAtOnce = 1024

// useChannel carries out an operation on ch, after those that other tasks began.
func (t *Task) useChannel(ctx context.Context, op string, ch any, operation channelOp) error {
	if err := t.checkWait(ctx, op); err != nil {
		return err
	}
	all := &t.loop.channels
	line := all.lines[ch]
	switch {
	case line != nil:
		if _, err := line.wait(ctx, t, struct{}{}); err != nil {
			return err
		}
	case all.tryAtOnce(operation):
		return nil
	default:
		if all.lines == nil {
			all.lines = map[any]*waitLine[struct{}]{}
		}
		line = new(waitLine[struct{}])
		all.lines[ch] = line
	}
	defer func() {
		if line.wakeFirst() == nil {
			delete(all.lines, ch)
		}
	}()
	if err := context.Cause(ctx); err != nil || all.tryAtOnce(operation) {
		return err
	}
	all.atOnce = 0
	return t.blockOnGoroutine(ctx, operation)
}

func (all *channels) tryAtOnce(operation channelOp) bool {
	all.atOnce++
	return all.atOnce <= mostAtOnce && operation.try()
}

func (t *Task) blockOnGoroutine(ctx context.Context, operation channelOp) error {
	l := t.loop
	defer l.unhold(l.hold(probe.Channel, t.code()))
	var tookPlace bool
	over := make(chan struct{})
	// The goroutine gives up on the same signals that wake the task, so it is never
	// long in answering.
	outcome := func() bool {
		<-over
		return tookPlace
	}
	w := &waiter{atLoopEnd: outcome}
	go func() {
		tookPlace = operation.block(ctx.Done(), l.life.ctx.Done())
		close(over)
		if tookPlace {
			l.post(func() { w.wake() })
		}
	}()
	w.begin(ctx, t)
	if err := w.wait(); !outcome() {
		return err
	}
	return nil
}

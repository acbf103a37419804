package uvio

import (
	"context"
	"os"
	"sync/atomic"
	"time"

	"github.com/go-libuv/libuv/internal/handoff"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

// Blocking is a [Stream] for code written in the blocking style. Its methods can be
// called from anywhere:
//
//   - In a task, one that has to wait suspends the task.
//   - On another goroutine it blocks that goroutine, which does not keep the loop alive
//     between its calls: start it with [uv.Go], or take a [uv.Loop.Hold].
//   - In a plain callback it returns [ErrWouldWait], but for a write, which is queued.
type Blocking struct {
	stream  *Stream
	inPlace InPlaceDevice // nil unless the device is one

	// What other goroutines see of the stream.
	closed                      atomic.Bool
	refusal                     atomic.Pointer[error] // why it takes no more writes
	readDeadline, writeDeadline deadline
	handed                      handoff.Queue

	// The loop's own.
	owesWrites bool // a write has returned, and is not yet all written
	readers    int32
	writeAlarm alarm
	change     *uv.Promise[struct{}] // what all but writers wait for
	resolver   uv.Resolver[struct{}]
}

// Blocking returns the stream's blocking view. From then on the stream stays half
// open after end, so close it when you are done.
func (s *Stream) Blocking() *Blocking {
	module.Own(s.loop, "uvio.Blocking")
	more := s.extras()
	if more.blocking == nil {
		more.blocking = &Blocking{stream: s}
		more.blocking.inPlace, _ = s.device.(InPlaceDevice)
		s.state |= halfOpen
		if err := s.whyUnwritable(writeOp); err != nil {
			more.blocking.refuseWrites(err)
		}
	}
	return more.blocking
}

func checkContext(ctx context.Context, op string) error {
	switch {
	case ctx == nil:
		return uverr.Refuse(op, uverr.ErrNilContext)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return nil
}

// do is [module.Blocking], which would allocate a closure even on the loop.
func (b *Blocking) do(ctx context.Context, method func(*Blocking, context.Context, *uv.Task, []byte) (int, error), p []byte) (int, error) {
	l := b.stream.loop
	if l.IsCurrent() {
		return method(b, ctx, l.CurrentTask(), p)
	}
	if b.closed.Load() {
		return 0, ErrClosed
	}
	return module.Blocking(l, func(t *uv.Task) (int, error) { return method(b, ctx, t, p) })
}

// CloseWrite is [Stream.End] that waits until all is written, and reports whether
// it was.
func (b *Blocking) CloseWrite() error { return b.CloseWriteContext(context.Background()) }

// CloseWriteContext is [Blocking.CloseWrite] that stops waiting when ctx ends, and returns
// its cause.
func (b *Blocking) CloseWriteContext(ctx context.Context) error {
	if ctx == nil {
		return uverr.Refuse("uvio.CloseWrite", uverr.ErrNilContext)
	}
	_, err := b.do(ctx, (*Blocking).closeWrite, nil)
	return err
}

func (b *Blocking) closeWrite(ctx context.Context, t *uv.Task, _ []byte) (int, error) {
	s := b.stream
	s.state |= errorHeard
	s.End()
	var alarm alarm
	defer alarm.stop()
	for {
		if known, err := s.outcomeOfEnd(); known {
			return 0, err
		}
		switch {
		case s.is(lingering):
			return 0, ErrClosed
		case alarm.follow(b, &b.writeDeadline):
			return 0, os.ErrDeadlineExceeded
		}
		if err := b.wait(ctx, t, "uvio.CloseWrite"); err != nil {
			return 0, err
		}
	}
}

// lingerStall is how long a closed stream waits for its peer to take more of what it owes.
const lingerStall = 10 * time.Second

// Close closes the stream. It does not wait, and makes the calls that do return
// [ErrClosed]. So does a second Close.
//
// As on a [net.Conn], what Write has accepted is still sent, unless the peer takes none of
// it for ten seconds. [Stream.Close] drops it.
func (b *Blocking) Close() error {
	if b.closed.Swap(true) {
		return ErrClosed
	}
	module.Anywhere(b.stream.loop, b.close)
	return nil
}

func (b *Blocking) close() {
	s := b.stream
	b.beginHandedWrites()
	if (b.owesWrites || b.handed.Owes()) && s.is(busy) && !s.is(closing) {
		s.state |= lingering
		s.more.unsent.failWaiters(ErrClosed)
		s.stopFlow(true)
		s.SetStallTimeout(lingerStall)
		b.wake()
	} else {
		s.destroy(nil)
	}
	s.extras().unread.clear()
}

// allWritten follows a flush that has emptied the queue.
func (b *Blocking) allWritten() {
	if b == nil {
		return
	}
	b.owesWrites = false
	b.handed.AllWritten()
	if b.stream.is(lingering) {
		b.stream.destroy(nil)
		b.stream.more.unread.clear()
	}
}

// wait suspends t until anything changes.
func (b *Blocking) wait(ctx context.Context, t *uv.Task, op string) error {
	if t == nil {
		return uverr.Refuse(op, ErrWouldWait)
	}
	if b.change == nil {
		b.change, b.resolver = uv.WithResolvers[struct{}](b.stream.loop)
	}
	_, err := b.change.AwaitContext(ctx, t)
	return err
}

func (b *Blocking) wake() {
	if b != nil && b.change != nil {
		resolver := b.resolver
		b.change, b.resolver = nil, uv.Resolver[struct{}]{}
		resolver.Resolve(struct{}{})
	}
}

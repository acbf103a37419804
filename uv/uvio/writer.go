package uvio

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/go-libuv/libuv/internal/fair"
	"github.com/go-libuv/libuv/internal/handoff"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

// MaxQueued is how far a peer may fall behind writers that cannot wait for it. The next
// such write closes the stream with [ErrQueueFull]. [Stream.Send], which tells its caller
// when to wait, has no limit.
const MaxQueued = 32 << 20

const writeOp = "uvio.Write"

// Writer returns the writing half of [Stream.Blocking]. Its Close is
// [Blocking.CloseWrite], and so reports whether all was written.
func (s *Stream) Writer() io.WriteCloser { return writer{s.Blocking()} }

type writer struct{ blocking *Blocking }

func (w writer) Write(p []byte) (int, error)         { return w.blocking.Write(p) }
func (w writer) ReadFrom(r io.Reader) (int64, error) { return w.blocking.ReadFrom(r) }
func (w writer) Close() error                        { return w.blocking.CloseWrite() }

// QueueWriter returns a writer that never waits for the peer, wherever it is called from:
// each write is queued whole and in order, up to [MaxQueued]. It is for code that holds a
// lock while it writes, such as a logger on a socket.
func (s *Stream) QueueWriter() io.Writer { return queueWriter{s.Blocking()} }

type queueWriter struct{ blocking *Blocking }

func (w queueWriter) Write(p []byte) (int, error) {
	b, s := w.blocking, w.blocking.stream
	if err := b.checkWrite(); err != nil {
		return 0, err
	}
	switch {
	case b.inPlace != nil:
		return b.writeInPlace(p)
	case s.loop.IsCurrent():
		return countAll(p, b.queue(p))
	}
	err := b.handed.Add(s.loop, p, 2*MaxQueued, func(_ *uv.Task, p []byte) error { return b.queue(p) })
	return countAll(p, err)
}

func countAll(p []byte, err error) (int, error) {
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

// Write implements [io.Writer]. Writes go out whole, in the order that they were called.
//
//   - To a file or standard output, it writes in place and never suspends.
//   - Otherwise a task or another goroutine waits until the system has all of p.
//   - A plain callback cannot wait, so p is copied and queued, up to [MaxQueued].
//
// After an error, the last of the bytes that it counts may still be queued.
func (b *Blocking) Write(p []byte) (int, error) { return b.WriteContext(context.Background(), p) }

// WriteContext is [Blocking.Write] that returns ctx's cause if ctx ends first. As after a
// deadline, the stream stays open, and the part of p that was not counted is not sent.
func (b *Blocking) WriteContext(ctx context.Context, p []byte) (int, error) {
	if err := checkContext(ctx, writeOp); err != nil {
		return 0, err
	}
	if err := b.checkWrite(); err != nil {
		return 0, err
	}
	l := b.stream.loop
	switch {
	case b.inPlace != nil:
		return b.writeInPlace(p)
	case !l.IsCurrent() && len(p) <= handoff.MaxSize:
		return b.handOff(ctx, p)
	case !l.IsCurrent():
		return b.do(ctx, (*Blocking).writeAndWait, p)
	case l.CurrentTask() == nil:
		return countAll(p, b.queue(p))
	}
	return b.writeAndWait(ctx, l.CurrentTask(), p)
}

// checkWrite makes the checks that any goroutine can.
func (b *Blocking) checkWrite() error {
	switch refusal := b.refusal.Load(); {
	case b.closed.Load():
		return ErrClosed
	case refusal != nil:
		return *refusal
	case b.writeDeadline.passed():
		return os.ErrDeadlineExceeded
	}
	return nil
}

// refuseWrites follows End and Close. The writes that goroutines have been told are done
// get in first.
func (b *Blocking) refuseWrites(why error) {
	if b != nil {
		b.refusal.Store(&why)
		b.beginHandedWrites()
	}
}

func (b *Blocking) beginHandedWrites() {
	if b != nil && b.handed.Pending() {
		b.handed.Begin(b.stream.loop)
	}
}

func (b *Blocking) writeInPlace(p []byte) (int, error) {
	s := b.stream
	n, err := b.inPlace.WriteInPlace(p)
	if s.loop.IsCurrent() {
		s.noteActivity()
	}
	if err != nil {
		module.Anywhere(s.loop, func() {
			s.state |= errorHeard
			s.destroy(err)
		})
	}
	return n, err
}

// queue is the write of those who cannot wait.
func (b *Blocking) queue(p []byte) error {
	s := b.stream
	s.state |= errorHeard
	if s.extras().unsent.copies.bytes > MaxQueued {
		s.destroy(uverr.Refuse(writeOp, ErrQueueFull))
	}
	err := s.send(writeOp, p)
	b.owesWrites = s.is(busy)
	return err
}

// handOff is the small write of another goroutine.
func (b *Blocking) handOff(ctx context.Context, p []byte) (int, error) {
	s := b.stream
	accepted := false
	left, err := b.handed.Write(s.loop, p, func(t *uv.Task, p []byte) error {
		s.state |= errorHeard
		if err := s.send(writeOp, p); err != nil {
			return err
		}
		accepted = true
		_, err := b.writeAndWait(ctx, t, nil)
		return err
	})
	switch {
	case left:
		return len(p), b.checkWrite() // in case the stream was closed before the write was left
	case accepted:
		return len(p), err
	}
	return 0, err
}

// writeAndWait returns once p, and all that came before it, is written.
func (b *Blocking) writeAndWait(ctx context.Context, t *uv.Task, p []byte) (int, error) {
	s := b.stream
	s.state |= errorHeard
	n := 0
	if len(p) > 0 {
		err := s.admit(writeOp)
		if err == nil {
			n, err = s.offerFairly(p)
		}
		if err != nil {
			return n, err
		}
	}
	if !s.is(busy) {
		return n, s.err()
	}
	w := &waiter{rest: p[n:], started: n > 0}
	err := b.awaitTurn(ctx, t, w)
	return len(p) - len(w.rest), err
}

func (b *Blocking) awaitTurn(ctx context.Context, t *uv.Task, w *waiter) error {
	s := b.stream
	switch {
	case b.closed.Load():
		return ErrClosed
	case s.is(closing):
		return s.whyClosed()
	}
	var written *uv.Promise[struct{}]
	written, w.done = uv.WithResolvers[struct{}](s.loop)
	q := &s.more.unsent
	q.add(w)
	defer func() {
		q.remove(w)
		if q.firstWaiter() == nil {
			b.writeAlarm.stop()
		}
	}()
	b.heedWriteDeadline()
	_, err := written.AwaitContext(ctx, t)
	return err
}

// heedWriteDeadline keeps one timer for all the writers, since they have one deadline.
func (b *Blocking) heedWriteDeadline() {
	q := &b.stream.extras().unsent
	if q.firstWaiter() != nil && b.writeAlarm.follow(b, &b.writeDeadline) {
		b.writeAlarm.stop()
		q.failWaiters(os.ErrDeadlineExceeded)
	}
}

// ReadFrom implements [io.ReaderFrom], for [io.Copy]. In a task it waits for the
// destination, even if that is a file.
func (b *Blocking) ReadFrom(r io.Reader) (int64, error) {
	l := b.stream.loop
	if b.inPlace == nil || !l.IsCurrent() || l.CurrentTask() == nil {
		return module.Copy(b, r)
	}
	n, err := module.Copy(pacedWriter{b, l.CurrentTask()}, r)
	_, writeErr := b.writeAndWait(context.Background(), l.CurrentTask(), nil)
	return n, cmp.Or(err, writeErr)
}

// A pacedWriter is a task's way to an [InPlaceDevice] that does not block the loop.
type pacedWriter struct {
	blocking *Blocking
	task     *uv.Task
}

func (w pacedWriter) Write(p []byte) (int, error) {
	b, s := w.blocking, w.blocking.stream
	if _, err := b.writeAndWait(context.Background(), w.task, nil); err != nil {
		return 0, err
	}
	budget := &s.more.unsent.budget
	budget.Spend(s.loop, fair.CostOfWriting(len(p)))
	if err := budget.Pause(w.task); err != nil {
		return 0, err
	}
	if err := b.checkWrite(); err != nil {
		return 0, err
	}
	return countAll(p, s.send(writeOp, p))
}

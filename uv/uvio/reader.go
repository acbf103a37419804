package uvio

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/uv"
)

const readOp = "uvio.Read"

// Reader returns the reading half of [Stream.Blocking].
func (s *Stream) Reader() io.ReadCloser { return reader{s.Blocking()} }

type reader struct{ blocking *Blocking }

func (r reader) Read(p []byte) (int, error) { return r.blocking.Read(p) }
func (r reader) Close() error               { return r.blocking.Close() }

// Read implements [io.Reader]. It pauses data events.
func (b *Blocking) Read(p []byte) (int, error) {
	return b.do(context.Background(), (*Blocking).read, p)
}

// ReadContext is [Blocking.Read] that returns ctx's cause if ctx ends first. It has then
// taken nothing from the stream.
func (b *Blocking) ReadContext(ctx context.Context, p []byte) (int, error) {
	if err := checkContext(ctx, readOp); err != nil {
		return 0, err
	}
	return b.do(ctx, (*Blocking).read, p)
}

// ReadWithin is [Blocking.Read] that returns [os.ErrDeadlineExceeded] after waiting for d
// on the loop's clock. Unlike a deadline, however short d is, it gets what has arrived.
func (b *Blocking) ReadWithin(d time.Duration, p []byte) (int, error) {
	return b.do(context.Background(), func(b *Blocking, ctx context.Context, t *uv.Task, p []byte) (int, error) {
		if b.stream.CanRead() {
			return b.read(ctx, t, p)
		}
		expired := false
		defer look.After(b.stream.loop, d, func() {
			expired = true
			b.wake()
		}).Stop()
		return b.readUnless(ctx, t, p, &expired)
	}, p)
}

func (b *Blocking) read(ctx context.Context, t *uv.Task, p []byte) (int, error) {
	return b.readUnless(ctx, t, p, new(bool))
}

func (b *Blocking) readUnless(ctx context.Context, t *uv.Task, p []byte, expired *bool) (int, error) {
	if b.closed.Load() {
		return 0, ErrClosed
	}
	s := b.stream
	s.state |= errorHeard
	b.readers++
	var alarm alarm
	defer func() {
		alarm.stop()
		b.readers--
		s.adjustReading()
	}()
	s.stopFlow(true)
	// Only a call that begins too late is refused data. One that waits gets what the loop
	// finds, even after a busy spell that has outlasted the deadline.
	tooLate := b.readDeadline.passed()
	for {
		switch {
		case b.closed.Load():
			return 0, ErrClosed
		case len(p) == 0:
			return 0, nil
		case tooLate:
			return 0, os.ErrDeadlineExceeded
		case s.unreadBytes() > 0:
			defer s.endIfDrained()
			return s.more.unread.read(p), nil
		case s.is(atEOF):
			return 0, io.EOF
		case s.is(closing):
			return 0, s.whyClosed()
		case *expired || alarm.follow(b, &b.readDeadline):
			return 0, os.ErrDeadlineExceeded
		}
		if err := b.wait(ctx, t, readOp); err != nil {
			return 0, err
		}
	}
}

func (b *Blocking) isReading() bool { return b != nil && b.readers > 0 }

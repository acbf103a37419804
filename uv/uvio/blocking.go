package uvio

import (
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
)

// Blocking is a [Stream] for code written in the blocking style. Its methods can be
// called from anywhere:
//
//   - In a task, one that has to wait suspends the task.
//   - On another goroutine it blocks that goroutine, which does not keep the loop alive
//     between its calls: start it with [uv.Go], or take a [uv.Loop.Hold].
//   - In a plain callback it returns [ErrWouldWait].
type Blocking struct {
	stream *Stream

	closed                      atomic.Bool
	readDeadline, writeDeadline deadline

	readers  int
	writing  bool // so that the bytes of two writes never mix
	unbroken int  // written since the last wait
	change   *uv.Promise[struct{}]
	resolver uv.Resolver[struct{}]
}

// Blocking returns the stream's blocking view. From then on the stream stays half
// open after end, so close it when you are done.
func (s *Stream) Blocking() *Blocking {
	module.Own(s.loop, "uvio.Blocking")
	more := s.extras()
	if more.blocking == nil {
		more.blocking = &Blocking{stream: s}
		s.state |= halfOpen
	}
	return more.blocking
}

// Reader returns the reading half of [Stream.Blocking].
func (s *Stream) Reader() io.ReadCloser { return reader{s.Blocking()} }

// Writer returns the writing half of [Stream.Blocking]. Its Close is
// [Blocking.CloseWrite], and so reports whether all was written.
func (s *Stream) Writer() io.WriteCloser { return writer{s.Blocking()} }

type reader struct{ blocking *Blocking }

func (r reader) Read(p []byte) (int, error) { return r.blocking.Read(p) }
func (r reader) Close() error               { return r.blocking.Close() }

type writer struct{ blocking *Blocking }

func (w writer) Write(p []byte) (int, error) { return w.blocking.Write(p) }
func (w writer) Close() error                { return w.blocking.CloseWrite() }

// do is [module.Blocking], which would allocate a closure even on the loop.
func (b *Blocking) do(method func(*Blocking, *uv.Task, []byte) (int, error), p []byte) (int, error) {
	l := b.stream.loop
	if module.OnLoop(l) {
		return method(b, l.CurrentTask(), p)
	}
	if b.closed.Load() {
		return 0, ErrClosed
	}
	return module.Blocking(l, func(t *uv.Task) (int, error) { return method(b, t, p) })
}

// Read implements [io.Reader]. It pauses data events.
func (b *Blocking) Read(p []byte) (int, error) { return b.do((*Blocking).read, p) }

func (b *Blocking) read(t *uv.Task, p []byte) (int, error) {
	s := b.stream
	s.state |= errorHeard
	b.readers++
	defer func() {
		b.readers--
		s.adjustReading()
	}()
	for s.stopFlow(true); ; {
		switch {
		case b.closed.Load():
			return 0, ErrClosed
		case len(p) == 0:
			return 0, nil
		case b.readDeadline.passed():
			return 0, os.ErrDeadlineExceeded
		case s.unreadBytes() > 0:
			defer s.endIfDrained()
			return s.more.unread.read(p), nil
		case s.is(atEOF):
			return 0, io.EOF
		case s.is(closing):
			return 0, s.whyClosed()
		}
		if err := b.wait(t, "uvio.Read", &b.readDeadline); err != nil {
			return 0, err
		}
	}
}

func (b *Blocking) isReading() bool { return b != nil && b.readers > 0 }

// Write implements [io.Writer]. It returns once the system has all of p, and holds
// no copy meanwhile. After an error, the last of the bytes that it counts may
// still be queued.
func (b *Blocking) Write(p []byte) (int, error) { return b.do((*Blocking).write, p) }

// A task whose peer keeps up would never wait, and starve the loop. So it pauses
// after this much, where a write counts as at least leastWrite.
const fairShare, leastWrite = 1 << 20, 4 << 10

func (b *Blocking) write(t *uv.Task, p []byte) (total int, err error) {
	const op = "uvio.Write"
	s := b.stream
	s.state |= errorHeard
	if err := b.waitToWrite(t, op, func() bool { return !b.writing }); err != nil {
		return 0, err
	}
	b.writing = true
	defer func() {
		b.writing = false
		b.wake()
	}()
	for {
		n, err := s.write(op, p[total:min(total+fairShare, len(p))])
		if total += n; err == nil && (s.is(busy) || total < len(p)) {
			err = b.waitToWrite(t, op, func() bool { return !s.is(busy) })
		}
		if b.unbroken += max(n, leastWrite); err == nil && b.unbroken >= fairShare && t != nil {
			s.loop.SetImmediate(b.wake)
			err = b.wait(t, op, &b.writeDeadline)
		}
		if err != nil || total == len(p) {
			return total, err
		}
	}
}

func (b *Blocking) waitToWrite(t *uv.Task, op string, ready func() bool) error {
	for {
		switch {
		case b.closed.Load():
			return ErrClosed
		case b.writeDeadline.passed():
			return os.ErrDeadlineExceeded
		case ready():
			return nil
		case b.stream.is(closing):
			return b.stream.whyClosed()
		}
		if err := b.wait(t, op, &b.writeDeadline); err != nil {
			return err
		}
	}
}

// CloseWrite is [Stream.End] that waits until all is written, and reports whether
// it was.
func (b *Blocking) CloseWrite() error {
	_, err := b.do((*Blocking).closeWrite, nil)
	return err
}

func (b *Blocking) closeWrite(t *uv.Task, _ []byte) (int, error) {
	s := b.stream
	s.state |= errorHeard
	for s.End(); ; {
		if known, err := s.outcomeOfEnd(); known {
			return 0, err
		}
		if b.writeDeadline.passed() {
			return 0, os.ErrDeadlineExceeded
		}
		if err := b.wait(t, "uvio.CloseWrite", &b.writeDeadline); err != nil {
			return 0, err
		}
	}
}

// Close is [Stream.Close]. It does not wait, and makes the calls that do return
// [ErrClosed]. So does a second Close.
func (b *Blocking) Close() error {
	if b.closed.Swap(true) {
		return ErrClosed
	}
	module.Anywhere(b.stream.loop, func() {
		b.stream.destroy(nil)
		b.stream.more.unread.clear()
	})
	return nil
}

// SetDeadline sets both deadlines.
func (b *Blocking) SetDeadline(t time.Time) error {
	return b.setDeadlines(t, &b.readDeadline, &b.writeDeadline)
}

// SetReadDeadline is that of [net.Conn].
func (b *Blocking) SetReadDeadline(t time.Time) error { return b.setDeadlines(t, &b.readDeadline) }

// SetWriteDeadline is that of [net.Conn].
func (b *Blocking) SetWriteDeadline(t time.Time) error { return b.setDeadlines(t, &b.writeDeadline) }

func (b *Blocking) setDeadlines(t time.Time, deadlines ...*deadline) error {
	if b.closed.Load() {
		return ErrClosed
	}
	for _, d := range deadlines {
		d.set(t)
	}
	module.Anywhere(b.stream.loop, b.wake)
	return nil
}

// wait suspends t until anything changes, or d passes.
func (b *Blocking) wait(t *uv.Task, op string, d *deadline) error {
	if t == nil {
		return core.Refuse(op, ErrWouldWait)
	}
	l := b.stream.loop
	defer d.arm(l, b).Stop()
	if b.change == nil {
		b.change, b.resolver = uv.WithResolvers[struct{}](l)
	}
	_, err := b.change.Await(t)
	b.unbroken = 0
	return err
}

func (b *Blocking) wake() {
	if b != nil && b.change != nil {
		b.change = nil
		b.resolver.Resolve(struct{}{})
	}
}

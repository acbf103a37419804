package uvio

import (
	"io"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

// Writable is a [Stream] that is written, or a type that embeds one.
type Writable interface {
	Common
	Send(p []byte) (ready bool, err error)
	Buffered() int
	Flush() *uv.Promise[struct{}]
	End()
	OnDrain(fn func()) (remove func())
	OnFinish(fn func()) (remove func())
	Writer() io.WriteCloser
	QueueWriter() io.Writer
}

// Send is Node's write. It never waits: what cannot be written at once is copied
// and queued, so p may be reused.
//
// ready is false once [HighWaterMark] bytes are queued. Nothing is lost by sending
// more, but memory grows: wait for [Stream.OnDrain], or use [Pipe] or a Writer.
//
// The error is [ErrEnded] after End, [ErrClosed] after Close, or whatever closed
// the stream.
func (s *Stream) Send(p []byte) (ready bool, err error) {
	const op = "uvio.Send"
	if err := s.loop.Check(op); err != nil {
		return false, err
	}
	if err := s.send(op, p); err != nil {
		return false, err
	}
	ready = s.buffered() < HighWaterMark
	if !ready {
		s.state |= needsDrain
	}
	return ready, nil
}

// send gives the device what it takes at once, and queues a copy of the rest.
func (s *Stream) send(op string, p []byte) error {
	if err := s.admit(op); err != nil {
		return err
	}
	n, err := s.offer(p)
	if err == nil && s.is(busy) {
		s.state |= sending
		s.more.unsent.copies.push(p[n:], true)
	}
	return err
}

// admit precedes each write.
func (s *Stream) admit(op string) error {
	if s.more != nil {
		s.more.blocking.beginHandedWrites()
		s.noteActivity()
	}
	return s.whyUnwritable(op)
}

func (s *Stream) whyUnwritable(op string) error {
	switch {
	case s.is(closing):
		return s.whyClosed()
	case s.is(lingering):
		return ErrClosed
	case s.is(ending):
		return uverr.Refuse(op, ErrEnded)
	}
	return nil
}

// Buffered returns the number of bytes that have been sent, but not yet all written.
func (s *Stream) Buffered() int {
	module.Own(s.loop, "uvio.Buffered")
	return s.buffered()
}

func (s *Stream) buffered() int {
	if s.more == nil || s.is(closing) {
		return 0
	}
	return s.more.inDevice + s.more.unsent.copies.bytes
}

// OnDrain listens for the moment when a stream that [Stream.Send] called full has
// written everything that was sent.
func (s *Stream) OnDrain(fn func()) (remove func()) {
	return s.listenFor("uvio.OnDrain", fn, func(more *extras) *module.Signal { return &more.onDrain })
}

// Flush returns a promise that is fulfilled once nothing is left to write, or
// rejected if the stream closes first.
func (s *Stream) Flush() *uv.Promise[struct{}] {
	module.Own(s.loop, "uvio.Flush")
	s.state |= errorHeard
	s.set(sending, s.is(busy))
	promise, r := uv.WithResolvers[struct{}](s.loop)
	var stop func()
	check := func() {
		if known, err := s.outcomeOfWrites(); known {
			stop()
			r.Settle(struct{}{}, err)
		}
	}
	stop = s.onChange(check)
	check()
	return promise
}

// outcomeOfWrites reports whether the device has written all that was sent, or never will.
func (s *Stream) outcomeOfWrites() (known bool, err error) {
	if s.is(closing) && (s.is(sending) || s.err() != nil) {
		return true, s.whyClosed()
	}
	return !s.is(sending), nil
}

// End ends the writing side once all that was sent is written: on a socket, that is
// a half close. Later calls do nothing.
func (s *Stream) End() {
	if module.OwnUnlessStopped(s.loop, "uvio.End") && !s.is(ending|closing) {
		if s.more != nil {
			s.more.blocking.refuseWrites(uverr.Refuse(writeOp, ErrEnded))
		}
		s.state |= ending
		s.shutDownIfFlushed()
	}
}

func (s *Stream) shutDownIfFlushed() {
	if s.is(ending) && !s.is(busy|shuttingDown|closing) {
		s.state |= shuttingDown
		s.device.Shutdown((*Feed)(s))
	}
}

// OnFinish listens for the moment when [Stream.End] has taken effect.
func (s *Stream) OnFinish(fn func()) (remove func()) {
	return s.listenFor("uvio.OnFinish", fn, func(more *extras) *module.Signal { return &more.onFinish })
}

func (s *Stream) finish() {
	s.state |= finished
	defer func() {
		s.changed()
		if s.is(ended) {
			s.destroy(nil)
		}
	}()
	if s.more != nil {
		s.more.onFinish.Emit(struct{}{})
	}
}

// outcomeOfEnd reports whether all that was written is safe, or lost. A stream that
// then closes itself, as a file does, may still fail in doing so.
func (s *Stream) outcomeOfEnd() (known bool, err error) {
	switch {
	case s.is(closing) && !s.is(finished):
		return true, s.whyClosed()
	case !s.is(finished):
		return false, nil
	case s.is(quiet) || !s.is(ended):
		return true, nil
	}
	return s.is(closed), s.err()
}

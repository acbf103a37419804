package uvio

import (
	"io"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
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
	if err := module.Check(s.loop, op); err != nil {
		return false, err
	}
	n, err := s.write(op, p)
	switch {
	case err != nil:
		return false, err
	case !s.is(busy):
		return true, nil
	}
	s.more.unsent.push(p[n:], true)
	ready = s.buffered() < HighWaterMark
	if !ready {
		s.state |= needsDrain
	}
	return ready, nil
}

// write gives the device as much of p as it takes without waiting.
func (s *Stream) write(op string, p []byte) (int, error) {
	switch {
	case s.is(closing):
		return 0, s.whyClosed()
	case s.is(ending):
		return 0, core.Refuse(op, ErrEnded)
	}
	s.noteActivity()
	return s.offer(p)
}

func (s *Stream) offer(p []byte) (total int, err error) {
	for total < len(p) && !s.is(busy) {
		n, isBusy, err := s.device.Write((*Feed)(s), p[total:])
		if total += n; err != nil {
			s.destroy(err)
			return total, err
		}
		if isBusy {
			s.state |= busy
			s.extras().inDevice = n // as in Node, all of a write counts until it is over
		}
	}
	return total, nil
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
	return s.more.inDevice + s.more.unsent.bytes
}

func (s *Stream) flushed(err error) {
	if err != nil {
		s.destroy(err)
		return
	}
	more := s.more
	s.state &^= busy
	more.inDevice = 0
	s.noteActivity()
	for more.unsent.bytes > 0 {
		n, err := s.offer(more.unsent.front())
		if err != nil {
			return
		}
		if more.unsent.discard(n); s.is(busy) {
			return
		}
	}
	s.changed()
	if s.shutDownIfFlushed(); s.is(needsDrain) && !s.is(ending|closing|busy) {
		s.state &^= needsDrain
		more.onDrain.Emit(struct{}{})
	}
}

// OnDrain listens for the moment when a stream that [Stream.Send] called full has
// written everything.
func (s *Stream) OnDrain(fn func()) (remove func()) {
	return s.listenFor("uvio.OnDrain", fn, func(more *extras) *module.Signal { return &more.onDrain })
}

// Flush returns a promise that is fulfilled once nothing is left to write, or
// rejected if the stream closes first.
func (s *Stream) Flush() *uv.Promise[struct{}] {
	module.Own(s.loop, "uvio.Flush")
	s.state |= errorHeard
	promise, r := uv.WithResolvers[struct{}](s.loop)
	var stop func()
	check := func() {
		if known, err := s.outcomeOfWrites(); known {
			stop()
			module.Settle(r, struct{}{}, err)
		}
	}
	stop = s.onChange(check)
	check()
	return promise
}

// outcomeOfWrites reports whether the device has written all that was sent, or never will.
func (s *Stream) outcomeOfWrites() (known bool, err error) {
	if s.is(closing) && (s.is(busy) || s.err() != nil) {
		return true, s.whyClosed()
	}
	return !s.is(busy), nil
}

// End ends the writing side once all that was sent is written: on a socket, that is
// a half close. Later calls do nothing.
func (s *Stream) End() {
	if module.OwnUnlessStopped(s.loop, "uvio.End") {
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
		if s.changed(); s.is(ended) {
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

package uvio

import (
	"io"
	"slices"

	"github.com/go-libuv/libuv/internal/module"
)

// Readable is a [Stream] that is read, or a type that embeds one.
type Readable interface {
	Common
	OnData(fn func(p []byte))
	OnDataBorrowed(fn func(p []byte))
	OffData()
	OnEnd(fn func()) (remove func())
	Pause()
	Resume()
	Reader() io.ReadCloser
}

// OnData listens for data, and resumes the stream unless it was paused. fn owns p.
// The stream has no messages: p is whatever has arrived, and is never empty.
func (s *Stream) OnData(fn func(p []byte)) {
	module.Accept(s.loop, "uvio.OnData", fn != nil)
	s.OnDataBorrowed(func(p []byte) { fn(slices.Clone(p)) })
}

// OnDataBorrowed is [Stream.OnData] without the copy: p is valid only until fn
// returns, and fn must not change it.
func (s *Stream) OnDataBorrowed(fn func(p []byte)) {
	module.Accept(s.loop, "uvio.OnDataBorrowed", fn != nil)
	s.onData.On(fn)
	if !s.is(paused) {
		s.Resume()
	}
}

// OffData removes every data listener. The stream then holds what arrives, as a new
// one does, so that another listener, a [Pipe] or a Reader can take over.
func (s *Stream) OffData() {
	if module.OwnUnlessStopped(s.loop, "uvio.OffData") {
		s.onData.Clear()
		s.stopFlow(false)
	}
}

// OnEnd listens for the clean end of the data. It comes once all of that has been
// delivered, so a stream whose data nobody takes never ends.
func (s *Stream) OnEnd(fn func()) (remove func()) {
	return module.ListenFor(s.loop, "uvio.OnEnd", &s.onEnd, fn)
}

// Pause stops data events. The stream reads ahead to [HighWaterMark], and then
// leaves the sender waiting.
func (s *Stream) Pause() {
	module.Own(s.loop, "uvio.Pause")
	s.stopFlow(true)
}

func (s *Stream) stopFlow(pause bool) {
	s.state &^= flowing
	s.set(paused, pause)
	s.adjustReading()
}

// Resume starts data events again, on the next tick for data that is held. With no
// listener, the data is dropped.
func (s *Stream) Resume() {
	module.Own(s.loop, "uvio.Resume")
	s.state = s.state&^paused | flowing
	if s.unreadBytes() > 0 && !s.is(flowDue) {
		s.state |= flowDue
		s.loop.NextTick(s.flow)
	}
	s.adjustReading()
}

// SetHalfOpen is allowHalfOpen: it says whether the stream can still be written
// after end. By default it ends its own side then.
func (s *Stream) SetHalfOpen(allow bool) {
	module.Own(s.loop, "uvio.SetHalfOpen")
	s.set(halfOpen, allow)
}

// CanRead reports whether a read would return at once: with data, the end or an error.
func (s *Stream) CanRead() bool {
	module.Own(s.loop, "uvio.CanRead")
	return s.unreadBytes() > 0 || s.is(atEOF|closing)
}

func (s *Stream) unreadBytes() int {
	if s.more == nil {
		return 0
	}
	return s.more.unread.bytes
}

func (s *Stream) receive(p []byte) {
	s.noteActivity()
	switch {
	case len(p) == 0:
	case s.is(flowing) && s.unreadBytes() == 0:
		s.onData.Emit(p)
	default:
		s.extras().unread.push(p, false)
		s.adjustReading()
		s.changed()
	}
}

func (s *Stream) receiveEnd() {
	s.state = s.state&^reading | atEOF
	s.endIfDrained()
	s.changed()
	s.emitHangUp()
}

func (s *Stream) flow() {
	s.state &^= flowDue
	defer func() { // a listener's panic must not strand the rest
		if s.is(flowing) && !s.is(closing) {
			s.Resume()
		}
	}()
	for s.is(flowing) && !s.is(closing) && s.unreadBytes() > 0 && !s.loop.Stopped() {
		next := s.more.unread.pop()
		s.endIfDrained()
		s.onData.Emit(next.bytes())
		next.release()
	}
}

// adjustReading starts or stops the device, as the stream has room and a use for data.
func (s *Stream) adjustReading() {
	wanted := s.more == nil || s.more.unread.memory <= HighWaterMark
	if s.is(lazy) && !s.is(flowing) {
		wanted = wanted && s.more != nil && s.more.blocking.isReading()
	}
	if s.is(atEOF|closing) || wanted == s.is(reading) {
		return
	}
	s.set(reading, wanted)
	if !wanted {
		s.device.StopReading()
		s.watchForHangUp()
	} else if err := s.device.StartReading((*Feed)(s)); err != nil {
		s.destroy(err)
	}
}

func (s *Stream) endIfDrained() {
	if s.is(atEOF) && !s.is(endDue) && s.unreadBytes() == 0 {
		s.state |= endDue
		s.loop.NextTick(s.emitEnd)
	}
}

func (s *Stream) emitEnd() {
	if s.err() != nil || s.is(closed) {
		return
	}
	s.state |= ended
	defer s.followEnd()
	s.onEnd.Emit(struct{}{})
}

// followEnd does what the end of the data means for the rest of the stream.
func (s *Stream) followEnd() {
	s.changed()
	if s.is(finished) {
		s.destroy(nil)
	}
	s.endWithPeer()
}

// endWithPeer ends a stream that may not stay half open, unless a pipe is writing it.
func (s *Stream) endWithPeer() {
	if s.is(ended) && !s.is(halfOpen|ending|closing) && (s.more == nil || s.more.piped == 0) {
		s.loop.NextTick(s.End)
	}
}

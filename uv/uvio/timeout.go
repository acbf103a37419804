package uvio

import (
	"time"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/module"
)

// SetTimeout has the stream emit timeout whenever it has read and written nothing
// for d, or never if d is zero. As in Node, that does not close it, and the timer
// does not keep the loop alive. What came while the loop was busy counts as read.
func (s *Stream) SetTimeout(d time.Duration) {
	module.Own(s.loop, "uvio.SetTimeout")
	s.stopIdleTimer()
	if d > 0 && !s.is(closing) {
		more := s.extras()
		more.idle, more.heldBySystem = look.AfterIf(s.loop, d, s.mayHaveNews, s.emitTimeout), s.heldBySystem()
		more.idle.Unref()
	}
}

// OnTimeout listens for the idleness that [Stream.SetTimeout] defines.
func (s *Stream) OnTimeout(fn func()) (remove func()) {
	return s.listenFor("uvio.OnTimeout", fn, func(more *extras) *module.Signal { return &more.onTimeout })
}

// mayHaveNews reports whether a poll could show that the stream has not been idle.
func (s *Stream) mayHaveNews() bool {
	device, ok := s.device.(SystemDevice)
	return s.is(busy) || s.is(reading) && (!ok || look.Readable(device.SystemHandle()))
}

func (s *Stream) emitTimeout() {
	more := s.more
	before := more.heldBySystem
	more.heldBySystem = s.heldBySystem()
	if more.heldBySystem < before && s.is(busy) {
		more.idle.Refresh()
	} else {
		more.onTimeout.Emit(struct{}{})
	}
}

func (s *Stream) stopIdleTimer() {
	if s.more != nil {
		s.more.idle.Stop()
		s.more.idle = nil
	}
}

func (s *Stream) noteActivity() {
	if s.more != nil && s.more.idle != nil {
		s.more.idle.Refresh()
	}
}

// heldBySystem shows a slow peer's progress: the system asks for more only when much of its
// buffer is free, which can take minutes.
func (s *Stream) heldBySystem() int {
	if device, ok := s.device.(SystemDevice); ok && s.is(busy) {
		return look.Unsent(device.SystemHandle())
	}
	return 0
}

// SetStallTimeout closes the stream with [ErrStalled] when data waits to be written and the
// peer has taken none for d, or up to a quarter more. Zero, as at first, is never.
func (s *Stream) SetStallTimeout(d time.Duration) {
	module.Own(s.loop, "uvio.SetStallTimeout")
	s.stallTimeout = d
	s.stopStallWatch()
	if s.is(busy) && !s.is(closing) {
		s.watchPeer()
	}
}

// A stallWatch looks at a busy device stallChecks times in a stall timeout.
type stallWatch struct {
	timer        *look.Timer
	heldBySystem int // at the last look, or -1 if there has been progress since
	inVain       int // looks in a row that found none
}

const stallChecks = 4

// watchPeer starts to measure the peer's progress, as the device becomes busy.
func (s *Stream) watchPeer() {
	more := s.more
	if more.idle != nil {
		more.heldBySystem = s.heldBySystem()
	}
	if s.stallTimeout > 0 && more.stall == nil {
		more.stall = &stallWatch{timer: look.After(s.loop, s.stallTimeout/stallChecks, s.checkStall), heldBySystem: -1}
		more.stall.timer.Unref()
	}
}

func (w *stallWatch) noteProgress() {
	if w != nil {
		w.heldBySystem = -1
	}
}

func (s *Stream) checkStall() {
	w, held := s.more.stall, s.heldBySystem()
	w.inVain++
	if held != w.heldBySystem {
		w.heldBySystem, w.inVain = held, 0
	}
	switch {
	case !s.is(busy):
		s.stopStallWatch()
	case w.inVain == stallChecks:
		s.destroy(ErrStalled)
	default:
		w.timer.Refresh()
	}
}

func (s *Stream) stopStallWatch() {
	if s.more != nil && s.more.stall != nil {
		s.more.stall.timer.Stop()
		s.more.stall = nil
	}
}

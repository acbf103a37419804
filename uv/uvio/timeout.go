package uvio

import (
	"time"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
)

// SetTimeout has the stream emit timeout whenever it has read and written nothing
// for d, or never if d is zero. As in Node, that does not close it, and the timer
// does not keep the loop alive.
func (s *Stream) SetTimeout(d time.Duration) {
	module.Own(s.loop, "uvio.SetTimeout")
	if s.stopIdleTimer(); d > 0 && !s.is(closing) {
		more := s.extras()
		more.idle = s.loop.SetTimeout(min(d, uv.MaxDelay), func() { more.onTimeout.Emit(struct{}{}) })
		more.idle.Unref()
	}
}

// OnTimeout listens for the idleness that [Stream.SetTimeout] defines.
func (s *Stream) OnTimeout(fn func()) (remove func()) {
	return s.listenFor("uvio.OnTimeout", fn, func(more *extras) *module.Signal { return &more.onTimeout })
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

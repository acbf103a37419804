package uvio

import (
	"time"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/module"
)

// OnHangUp listens for the moment when the peer is known to have ended its side, which is
// before end if data is unread. If that has happened, fn is called on the next tick.
//
// A stream that holds all that it may has stopped reading. On Linux it then asks the system
// four times a second; elsewhere the news may have to wait behind the data.
func (s *Stream) OnHangUp(fn func()) (remove func()) {
	remove = s.listenFor("uvio.OnHangUp", fn, func(more *extras) *module.Signal { return &more.onHangUp })
	if s.is(atEOF) {
		s.loop.NextTick(s.emitHangUp)
	}
	s.watchForHangUp()
	return remove
}

func (s *Stream) emitHangUp() {
	if s.more != nil {
		defer s.more.onHangUp.Clear()
		s.more.onHangUp.Emit(struct{}{})
	}
}

const hangUpInterval = 250 * time.Millisecond

func (s *Stream) watchForHangUp() {
	more := s.more
	if more == nil || more.onHangUp.Len() == 0 || more.hangUpCheck != nil || s.is(reading|atEOF|closing) {
		return
	}
	device, ok := s.device.(SystemDevice)
	if !ok {
		return
	}
	more.hangUpCheck = s.loop.SetTimeout(hangUpInterval, func() {
		more.hangUpCheck = nil
		if look.HungUp(device.SystemHandle()) {
			s.emitHangUp()
		}
		s.watchForHangUp()
	})
	more.hangUpCheck.Unref()
}

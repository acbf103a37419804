package uvio

import "github.com/go-libuv/libuv/internal/module"

// Compact frees what the stream no longer uses, about 400 bytes. It is for a long-lived
// connection that goes on with events after a handshake in the blocking style.
//
// Unless a call of the [Blocking] view is under way, that view then acts as if it were closed,
// though the stream is not. [Stream.Blocking] makes a new one.
func (s *Stream) Compact() {
	module.Own(s.loop, "uvio.Compact")
	more := s.more
	if more == nil || s.is(busy|closing|inPlace) {
		return
	}
	if b := more.blocking; b != nil {
		if b.readers > 0 || b.handed.Pending() || s.is(ending) {
			return
		}
		b.closed.Store(true)
		more.blocking = nil
	}
	listeners := more.onDrain.Len() + more.onFinish.Len() + more.onTimeout.Len() + more.onHangUp.Len() + more.onChange.Len()
	if listeners == 0 && more.unread.bytes == 0 && more.idle == nil {
		s.stopStallWatch()
		more.hangUpCheck.Stop()
		s.more = nil
	}
}

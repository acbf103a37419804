package uvio

import (
	"cmp"

	"github.com/go-libuv/libuv/internal/module"
)

// OnError listens for the error that closes the stream.
//
// If nothing listens for error or close, and no [Pipe], Flush, Reader or Writer has
// used the stream, the error is uncaught, as in Node. A socket is the exception: it
// just closes.
func (s *Stream) OnError(fn func(err error)) (remove func()) {
	return module.Listen(s.loop, "uvio.OnError", &s.onError, fn)
}

// OnClose listens for the stream's last event. err is what closed it, or nil.
func (s *Stream) OnClose(fn func(err error)) (remove func()) {
	return module.Listen(s.loop, "uvio.OnClose", &s.onClose, fn)
}

// Close is destroy: it closes the stream now, and drops what has not been written.
// To have that written first, use [Stream.End]. Later calls do nothing.
func (s *Stream) Close() { s.CloseWithError(nil) }

// CloseWithError is [Stream.Close] that emits err, unless that is nil.
func (s *Stream) CloseWithError(err error) {
	if module.OwnUnlessStopped(s.loop, "uvio.Close") {
		if s.more != nil {
			s.more.blocking.beginHandedWrites()
		}
		s.destroy(err)
	}
}

// Closed reports whether the stream is closing or closed.
func (s *Stream) Closed() bool {
	return !module.OwnUnlessStopped(s.loop, "uvio.Closed") || s.is(closing|lingering)
}

// Err returns the error that closed the stream, or nil.
func (s *Stream) Err() error {
	module.Own(s.loop, "uvio.Err")
	return s.err()
}

func (s *Stream) err() error {
	if s.more == nil {
		return nil
	}
	return s.more.err
}

// whyClosed is the error of an operation that finds the stream closing.
func (s *Stream) whyClosed() error { return cmp.Or(s.err(), ErrClosed) }

func (s *Stream) destroy(err error) {
	if s.is(closing) {
		return
	}
	s.state |= closing
	if err != nil {
		s.extras().err = err
		s.loop.NextTick(s.emitError)
	}
	s.device.Close((*Feed)(s))
	if more := s.more; more != nil {
		more.blocking.refuseWrites(s.whyClosed())
		more.unsent.copies.clear()
		more.unsent.failWaiters(s.whyClosed())
		if more.blocking == nil { // as on a net.Conn, a Reader gets what came before an error
			more.unread.clear()
		}
		s.stopIdleTimer()
		s.stopStallWatch()
		more.hangUpCheck.Stop()
		s.changed()
	}
}

func (s *Stream) emitError() {
	if !s.onError.Emit(s.err()) && !s.is(quiet|errorHeard) && s.onClose.Len() == 0 {
		panic(s.err())
	}
}

func (s *Stream) closed(err error) {
	s.state |= closed
	if err != nil && s.err() == nil {
		s.extras().err = err
		defer s.emitClose()
		s.emitError()
		return
	}
	s.emitClose()
}

func (s *Stream) emitClose() {
	s.changed()
	s.onClose.Emit(s.err())
}

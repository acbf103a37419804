package uvio

import (
	"cmp"
	"errors"
	"io/fs"
	"net"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
)

// HighWaterMark is how many bytes a stream holds, in each direction, before it
// stops reading or [Stream.Send] reports that it is full.
const HighWaterMark = 64 << 10

var (
	// ErrClosed says that the stream was closed, with no error, before the call or
	// before the operation was over. It also matches [net.ErrClosed],
	// [io/fs.ErrClosed] and [libuv.ErrClosed].
	ErrClosed error = closedError{}
	// ErrEnded refuses data after [Stream.End], or for a stream that is only read.
	ErrEnded = errors.New("the stream takes no more data")
	// ErrWouldWait says that a blocking-style call was made in a plain callback,
	// and could not finish at once.
	ErrWouldWait = errors.New("the call has to wait, which only a task or another goroutine can do; see uv.Async")
)

type closedError struct{}

func (closedError) Error() string { return "the stream is closed" }
func (closedError) Is(target error) bool {
	return target == net.ErrClosed || target == fs.ErrClosed || target == libuv.ErrClosed
}

// A Stream is a source of bytes, a destination, or both.
type Stream struct {
	loop   *uv.Loop
	device Device
	state  state

	onData           events.Emitter[[]byte]
	onEnd            module.Signal
	onError, onClose events.Emitter[error]

	more *extras
}

// extras is what an idle connection does without.
type extras struct {
	unread, unsent backlog
	inDevice       int // bytes of the write that the device is busy with
	piped          int // pipes that write to the stream
	stalls         int // pipes that read it, and wait for their destination
	err            error
	idle           *uv.Timer
	blocking       *Blocking

	onDrain, onFinish, onTimeout, onChange module.Signal
}

type state uint32

const (
	reading state = 1 << iota // the device has been asked for data
	flowing
	paused
	flowDue
	atEOF
	endDue
	ended

	busy
	needsDrain
	ending
	shuttingDown
	finished

	closing
	closed
	errorHeard

	halfOpen
	unreferenced
	quiet
	shared
	lazy
)

func (s *Stream) is(anyOf state) bool { return s.state&anyOf != 0 }

func (s *Stream) set(flags state, on bool) {
	if s.state &^= flags; on {
		s.state |= flags
	}
}

func (s *Stream) extras() *extras {
	if s.more == nil {
		s.more = new(extras)
	}
	return s.more
}

// Options describe a new stream.
type Options struct {
	// Readable and Writable are its directions.
	Readable, Writable bool
	// Lazy keeps it from reading ahead while it is not flowing or being read, so that
	// it does not keep the loop alive either. It is for standard input.
	Lazy bool
	// Quiet lets an error that nobody listens for just close it. It is for sockets,
	// whose peers must not be able to stop a server.
	Quiet bool
	// Shared keeps [Pipe] from ending or closing it. It is for standard output.
	Shared bool
}

// New returns a stream on device, which it will close. Unless it is lazy, it starts
// to read at once, and holds what arrives until somebody wants it.
func New(l *uv.Loop, device Device, options Options) *Stream {
	module.Accept(l, "uvio.New", device != nil)
	s := &Stream{loop: l, device: device}
	s.set(atEOF|endDue|ended|halfOpen, !options.Readable)
	s.set(ending|shuttingDown|finished, !options.Writable)
	s.set(lazy, options.Lazy)
	s.set(quiet, options.Quiet)
	s.set(shared, options.Shared)
	s.adjustReading()
	return s
}

func (s *Stream) stream() *Stream { return s }

// Loop returns the stream's loop. Any goroutine may call it.
func (s *Stream) Loop() *uv.Loop { return s.loop }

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
		s.destroy(err)
	}
}

// Closed reports whether the stream is closing or closed.
func (s *Stream) Closed() bool {
	return !module.OwnUnlessStopped(s.loop, "uvio.Closed") || s.is(closing)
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
		more.unsent.clear()
		if more.blocking == nil { // as on a net.Conn, a Reader gets what came before an error
			more.unread.clear()
		}
		s.stopIdleTimer()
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

// changed tells the pipes and blocked calls that what they wait for may have come.
func (s *Stream) changed() {
	if s.more != nil {
		s.more.blocking.wake()
		s.more.onChange.Emit(struct{}{})
	}
}

func (s *Stream) onChange(fn func()) (stop func()) {
	event := &s.extras().onChange
	event.SetLimit(0)
	listener := event.On(func(struct{}) { fn() })
	return func() { event.Off(listener) }
}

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

func (s *Stream) listenFor(op string, fn func(), event func(*extras) *module.Signal) (remove func()) {
	module.Own(s.loop, op)
	return module.ListenFor(s.loop, op, event(s.extras()), fn)
}

func (s *Stream) stopIdleTimer() {
	if s.more != nil && s.more.idle != nil {
		s.more.idle.Stop()
		s.more.idle = nil
	}
}

func (s *Stream) noteActivity() {
	if s.more != nil && s.more.idle != nil {
		s.more.idle.Refresh()
	}
}

// Ref makes the stream keep the loop alive while it reads, as a new one does.
func (s *Stream) Ref() { s.setRef("uvio.Ref", true) }

// Unref lets the loop end while the stream waits for data.
func (s *Stream) Unref() { s.setRef("uvio.Unref", false) }

func (s *Stream) setRef(op string, referenced bool) {
	module.Own(s.loop, op)
	if s.set(unreferenced, !referenced); !s.is(closing) {
		s.device.SetRef(referenced)
	}
}

// SetListenerLimit is [events.Emitter.SetLimit] for each of the stream's events.
func (s *Stream) SetListenerLimit(listeners int) {
	module.Own(s.loop, "uvio.SetListenerLimit")
	more := s.extras()
	for _, event := range []interface{ SetLimit(int) }{
		&s.onData, &s.onEnd, &s.onError, &s.onClose, &more.onDrain, &more.onFinish, &more.onTimeout,
	} {
		event.SetLimit(listeners)
	}
}

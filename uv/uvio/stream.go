package uvio

import (
	"time"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
)

// HighWaterMark is how many bytes a stream holds, in each direction, before it
// stops reading or [Stream.Send] reports that it is full.
const HighWaterMark = 64 << 10

// A Stream is a source of bytes, a destination, or both.
type Stream struct {
	loop   *uv.Loop
	device Device
	state  state

	stallTimeout time.Duration

	onData           events.Emitter[[]byte]
	onEnd            module.Signal
	onError, onClose events.Emitter[error]

	more *extras
}

// extras is the part of a stream that is made on first use, so that an idle connection
// stays small.
type extras struct {
	unread   backlog
	unsent   writeQueue
	inDevice int   // bytes of the write that the device is busy with
	piped    int32 // pipes that write to the stream
	stalls   int32 // pipes that read it, and wait for their destination
	err      error
	blocking *Blocking

	idle         *look.Timer
	heldBySystem int // when idle last looked
	stall        *stallWatch
	hangUpCheck  *uv.Timer

	onDrain, onFinish, onTimeout, onHangUp, onChange module.Signal
}

// Common is what every stream can do. See [Stream] for each method.
type Common interface {
	OnError(fn func(err error)) (remove func())
	OnClose(fn func(err error)) (remove func())
	OnTimeout(fn func()) (remove func())
	SetTimeout(d time.Duration)
	Close()
	CloseWithError(err error)
	Closed() bool
	Err() error
	Ref()
	Unref()
	SetListenerLimit(listeners int)
	Loop() *uv.Loop

	stream() *Stream
}

// A state is a set of flags. Each direction goes through its last ones in order, and never
// back: atEOF, endDue, ended; and ending, shuttingDown, finished.
type state uint32

const (
	reading state = 1 << iota // the device has been asked for data
	flowing                   // data is emitted as it comes
	paused                    // by the user, so a new listener does not start the flow
	flowDue                   // a tick will emit the data that is held
	atEOF                     // the device has no more data, though some may be held
	endDue                    // none is held either, and a tick will emit end
	ended                     // end has been emitted

	busy         // the device takes no more until it has flushed; only then is anything queued
	sending      // what Send was given, or Flush waits for, is not all written
	needsDrain   // Send has reported that the stream is full
	ending       // End has been called
	shuttingDown // all is written, and the device has been told to shut down
	finished     // it has done so

	lingering  // Blocking.Close has been called, and the stream closes once all is written
	closing    // the device has been told to close
	closed     // it has done so
	errorHeard // a call will return the stream's error, so that needs no listener

	halfOpen // end does not call End
	inPlace  // the device is an InPlaceDevice
	quiet    // see Options
	shared   // see Options
	lazy     // see Options
)

func (s *Stream) is(anyOf state) bool { return s.state&anyOf != 0 }

func (s *Stream) set(flags state, on bool) {
	s.state &^= flags
	if on {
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
	_, writesInPlace := device.(InPlaceDevice)
	s.set(inPlace, writesInPlace)
	s.set(lazy, options.Lazy)
	s.set(quiet, options.Quiet)
	s.set(shared, options.Shared)
	s.adjustReading()
	return s
}

func (s *Stream) stream() *Stream { return s }

// Loop returns the stream's loop. Any goroutine may call it.
func (s *Stream) Loop() *uv.Loop { return s.loop }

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

func (s *Stream) listenFor(op string, fn func(), event func(*extras) *module.Signal) (remove func()) {
	module.Own(s.loop, op)
	return module.ListenFor(s.loop, op, event(s.extras()), fn)
}

// Ref makes the stream keep the loop alive while it reads, as a new one does.
func (s *Stream) Ref() { s.setRef("uvio.Ref", true) }

// Unref lets the loop end while the stream waits for data.
func (s *Stream) Unref() { s.setRef("uvio.Unref", false) }

func (s *Stream) setRef(op string, referenced bool) {
	module.Own(s.loop, op)
	if !s.is(closing) {
		s.device.SetRef(referenced)
	}
}

// SetListenerLimit is [events.Emitter.SetLimit] for each of the stream's events.
func (s *Stream) SetListenerLimit(listeners int) {
	module.Own(s.loop, "uvio.SetListenerLimit")
	more := s.extras()
	for _, event := range []interface{ SetLimit(int) }{
		&s.onData, &s.onEnd, &s.onError, &s.onClose, &more.onDrain, &more.onFinish, &more.onTimeout, &more.onHangUp,
	} {
		event.SetLimit(listeners)
	}
}

package uvio

import (
	"io"

	"github.com/go-libuv/libuv/handles"
)

// A Device is what a [Stream] reads and writes: implement it to make a new kind of
// stream. It answers through the [Feed], from a later callback and never from
// inside one of these methods. An error closes the stream.
type Device interface {
	// StartReading asks for calls of [Feed.Received], until StopReading. Data that
	// was on its way may still be delivered after that.
	StartReading(f *Feed) error
	StopReading()
	// Write takes at least one byte of p, which it must not keep. If it is busy, it
	// gets no more until it has called [Feed.Flushed].
	Write(f *Feed, p []byte) (n int, busy bool, err error)
	// Shutdown follows the last write, and is answered by [Feed.Finished].
	Shutdown(f *Feed)
	// Close is the last call, and is answered by [Feed.Closed].
	Close(f *Feed)
	// SetRef says whether the device should keep the loop alive.
	SetRef(referenced bool)
}

// An InPlaceDevice is a [Device], such as a file, that can also be written without the loop.
// The Writer of its stream then never suspends a task, so a logger may hold a lock around it.
//
// The stream queues nothing for it. Write is called even while the device is busy, and one
// [Feed.Flushed] says that all is written. The device finishes its writes if the loop stops.
type InPlaceDevice interface {
	Device
	// WriteInPlace blocks until it has written all that Write has taken, and then p. It is
	// called on any goroutine and at any time, and fails once the device is closed.
	WriteInPlace(p []byte) (n int, err error)
}

// A SystemDevice is a [Device] whose bytes go through a libuv stream. The stream asks the
// system what libuv does not report: a slow peer's progress, and a hang-up behind unread data.
type SystemDevice interface {
	Device
	SystemHandle() handles.Stream
}

// A Feed is a [Stream] as its [Device] sees it. Once the stream is closing, all
// but Closed do nothing.
type Feed Stream

func (f *Feed) live() bool { return f.state&closing == 0 && !f.loop.Stopped() }

// HasListeners reports whether the stream has a data listener or a pipe.
func (f *Feed) HasListeners() bool { return f.onData.Len() > 0 }

// Received takes some data, which it does not keep, or an error that ends reading:
// [io.EOF] for a clean end.
func (f *Feed) Received(p []byte, err error) {
	switch s := (*Stream)(f); {
	case !f.live():
	case err == nil:
		s.receive(p)
	case err == io.EOF: //nolint:errorlint // a wrapped one is a failure, as in package io
		s.receiveEnd()
	default:
		s.destroy(err)
	}
}

// Flushed says that the device has written all that it took.
func (f *Feed) Flushed(err error) {
	if f.live() {
		(*Stream)(f).flushed(err)
	}
}

// Finished says that the writing side is shut down.
func (f *Feed) Finished(err error) {
	switch s := (*Stream)(f); {
	case !f.live():
	case err != nil:
		s.destroy(err)
	default:
		s.loop.NextTick(s.finish)
	}
}

// Closed says that the device is closed.
func (f *Feed) Closed(err error) {
	if !f.loop.Stopped() {
		(*Stream)(f).closed(err)
	}
}

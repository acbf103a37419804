package uvio

import (
	"errors"
	"io"
	"slices"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/uverr"
)

// A HandleDevice is a libuv stream as a [Device].
type HandleDevice struct{ Handle handles.Stream }

// SystemHandle implements [SystemDevice].
func (d HandleDevice) SystemHandle() handles.Stream { return d.Handle }

// StartReading implements [Device].
func (d HandleDevice) StartReading(f *Feed) error {
	return d.Handle.ReadStart(func(p []byte, err error) {
		if err == io.EOF { //nolint:errorlint // the handle never wraps it
			err = endOf(d.Handle)
		}
		f.Received(p, err)
	})
}

// StopReading implements [Device].
func (d HandleDevice) StopReading() { uverr.Must(d.Handle.ReadStop()) }

// queuedWrite is the most that is left with libuv. It serves to learn when the
// handle takes data again, and is as much as a pipe writes atomically.
const queuedWrite = 4 << 10

// Write implements [Device].
func (d HandleDevice) Write(f *Feed, p []byte) (n int, busy bool, err error) {
	switch handle := d.Handle.(type) { // through the interface, the argument list would be allocated
	case *handles.TCP:
		n, err = handle.TryWrite(p)
	case *handles.Pipe:
		n, err = handle.TryWrite(p)
	default:
		n, err = handle.TryWrite(p)
	}
	if n == len(p) || err != nil && !errors.Is(err, libuv.EAGAIN) {
		return n, false, err
	}
	next := slices.Clone(p[n:min(n+queuedWrite, len(p))])
	if _, err := d.Handle.Write(next, f.Flushed); err != nil {
		return n, false, err
	}
	return n + len(next), true, nil
}

// Shutdown implements [Device]. As in Node it cannot fail: a pipe has nothing to
// shut down, and a reset is for the reading side to report.
func (d HandleDevice) Shutdown(f *Feed) {
	if _, err := d.Handle.Shutdown(func(error) { f.Finished(nil) }); err != nil {
		f.loop.NextTick(func() { f.Finished(nil) })
	}
}

// Close implements [Device].
func (d HandleDevice) Close(f *Feed) {
	if !uverr.Must(d.Handle.Close(func() { f.Closed(nil) })) {
		f.loop.NextTick(func() { f.Closed(nil) }) // the handle's owner got there first
	}
}

// SetRef implements [Device].
func (d HandleDevice) SetRef(referenced bool) { core.SetRef(d.Handle, referenced) }

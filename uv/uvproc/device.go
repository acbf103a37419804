package uvproc

import (
	"errors"
	"os"

	"github.com/go-libuv/libuv/internal/console"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// An outputDevice writes to a file synchronously. It is a [uvio.InPlaceDevice] that is never
// busy.
type outputDevice struct {
	baseDevice
	file *os.File
}

func (d outputDevice) Write(_ *uvio.Feed, p []byte) (n int, busy bool, err error) {
	n, err = d.WriteInPlace(p)
	return n, false, err
}

func (d outputDevice) WriteInPlace(p []byte) (int, error) { return console.Write(d.file, p) }

// baseDevice is the part of a device that has nothing to wait for, or to close.
type baseDevice struct{ loop *uv.Loop }

func (baseDevice) StartReading(*uvio.Feed) error { return errors.ErrUnsupported }
func (baseDevice) StopReading()                  {}
func (baseDevice) Write(*uvio.Feed, []byte) (int, bool, error) {
	return 0, false, errors.ErrUnsupported
}
func (d baseDevice) Shutdown(f *uvio.Feed) { d.loop.NextTick(func() { f.Finished(nil) }) }
func (d baseDevice) Close(f *uvio.Feed)    { d.loop.NextTick(func() { f.Closed(nil) }) }
func (baseDevice) SetRef(bool)             {}

// unreadable is the device of a file that could not be opened. It gives the reason to whoever
// reads it.
type unreadable struct {
	baseDevice
	err error
}

func (d unreadable) StartReading(*uvio.Feed) error { return d.err }

// sharedSocket reads a socket that is standard output too, as under inetd. It has to stay
// blocking, or fmt.Println would lose output. So it gets one read for each poll: libuv
// follows a read that fills its buffer with another, which could wait.
type sharedSocket struct {
	uvio.HandleDevice
	loop   *uv.Loop
	wanted bool
}

func (d *sharedSocket) StartReading(f *uvio.Feed) error {
	d.wanted = true
	d.readSoon(f)
	return nil
}

func (d *sharedSocket) StopReading() {
	d.wanted = false
	d.HandleDevice.StopReading()
}

func (d *sharedSocket) readSoon(f *uvio.Feed) {
	d.loop.SetImmediate(func() {
		if !d.wanted || d.Handle.IsActive() || d.Handle.IsClosing() {
			return
		}
		err := d.Handle.ReadStart(func(p []byte, err error) {
			d.HandleDevice.StopReading()
			if err == nil {
				d.readSoon(f)
			}
			f.Received(p, err)
		})
		if err != nil {
			f.Received(nil, err)
		}
	})
}

func sameFile(a, b *os.File) bool {
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

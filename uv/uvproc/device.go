package uvproc

import (
	"errors"
	"os"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/console"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// A sink is a [uvio.InPlaceDevice] that is never busy.
type sink struct {
	inert
	file *os.File
}

func (s sink) Write(_ *uvio.Feed, p []byte) (n int, busy bool, err error) {
	n, err = s.WriteInPlace(p)
	return n, false, err
}

func (s sink) WriteInPlace(p []byte) (int, error) { return console.Write(s.file, p) }

// inert is the part of a device that has nothing to wait for, or to close.
type inert struct{ loop *uv.Loop }

func (inert) StartReading(*uvio.Feed) error               { return errors.ErrUnsupported }
func (inert) StopReading()                                {}
func (inert) Write(*uvio.Feed, []byte) (int, bool, error) { return 0, false, errors.ErrUnsupported }
func (i inert) Shutdown(f *uvio.Feed)                     { i.loop.NextTick(func() { f.Finished(nil) }) }
func (i inert) Close(f *uvio.Feed)                        { i.loop.NextTick(func() { f.Closed(nil) }) }
func (inert) SetRef(bool)                                 {}

// unreadable keeps the reason why a file could not be opened for whoever reads it.
type unreadable struct {
	inert
	err error
}

func (u unreadable) StartReading(*uvio.Feed) error { return u.err }

// A terminal is a device that leaves raw mode before it is closed.
type terminal struct {
	uvio.HandleDevice
	tty       *handles.TTY
	restore   func() error // nil unless it is raw
	loopEnded bool
}

func openTerminal(l *uv.Loop, file *os.File) (*terminal, error) {
	tty, err := handles.NewTTY(l.Raw(), file)
	if err != nil {
		return nil, err
	}
	t := &terminal{HandleDevice: uvio.HandleDevice{Handle: tty}, tty: tty}
	l.AddCleanup(func() {
		t.loopEnded = true
		_ = t.leaveRawMode()
	})

	return t, nil
}

func (t *terminal) leaveRawMode() error {
	restore := t.restore
	t.restore = nil
	if restore == nil {
		return nil
	}
	return restore()
}

func (t *terminal) Close(f *uvio.Feed) {
	_ = t.leaveRawMode()
	t.HandleDevice.Close(f)
}

// twoWay reads a socket that is standard output too, as under inetd. It has to stay
// blocking, or fmt.Println would lose output. So it gets one read for each poll: libuv
// follows a read that fills its buffer with another, which could wait.
type twoWay struct {
	uvio.HandleDevice
	loop   *uv.Loop
	wanted bool
}

func (d *twoWay) StartReading(f *uvio.Feed) error {
	d.wanted = true
	d.readSoon(f)
	return nil
}

func (d *twoWay) StopReading() {
	d.wanted = false
	d.HandleDevice.StopReading()
}

func (d *twoWay) readSoon(f *uvio.Feed) {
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

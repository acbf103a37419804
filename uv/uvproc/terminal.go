package uvproc

import (
	"os"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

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

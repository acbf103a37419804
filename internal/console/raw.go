package console

import (
	"errors"
	"sync"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/uverr"
)

var errTaken = errors.New("another loop has the terminal in raw mode")

// raw is locked while a terminal is in raw mode. A second loop would take that for the normal
// mode.
var raw sync.Mutex

// MakeRaw puts a terminal in raw mode until restore is called, or a signal ends the
// process. The caller must call restore before it closes the handle.
func MakeRaw(op string, tty *handles.TTY) (restore func() error, err error) {
	fd, err := tty.Fileno()
	if err != nil {
		return nil, err
	}
	if !raw.TryLock() {
		return nil, &libuv.Error{Op: op, Code: libuv.EBUSY, Cause: errTaken}
	}
	leave := func() error {
		defer raw.Unlock()
		defer restoreMode()
		return tty.SetMode(handles.TTYNormal)
	}
	err = uverr.Err(op, "", noteMode(fd))
	if err == nil {
		err = tty.SetMode(handles.TTYRaw)
	}
	if err == nil {
		err = uverr.Err(op, "", startGuard())
	}
	if err != nil {
		return nil, errors.Join(err, leave())
	}
	return func() error {
		stopGuard()
		return leave()
	}, nil
}

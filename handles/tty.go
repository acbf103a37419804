package handles

// #include "uv.h"
import "C"

import (
	"cmp"
	"errors"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/descriptor"
	"github.com/go-libuv/libuv/internal/uverr"
)

// TTY is a uv_tty_t: a terminal. Closing it restores the terminal's mode.
type TTY struct{ stream }

// TTYMode is a uv_tty_mode_t.
type TTYMode int

const (
	// TTYNormal is the mode that the terminal had at first.
	TTYNormal TTYMode = C.UV_TTY_MODE_NORMAL
	// TTYRaw delivers each key at once, with no echo and no signals.
	TTYRaw TTYMode = C.UV_TTY_MODE_RAW
	// TTYBinary is TTYRaw with no translation of output either.
	TTYBinary TTYMode = C.UV_TTY_MODE_IO
	// TTYRawVT is TTYRaw with Windows' own escape sequences. It needs libuv 1.51.
	TTYRawVT TTYMode = C.GOUV_TTY_MODE_RAW_VT
)

var errTTYMode = errors.New("unknown terminal mode")

// firstChanged is the first terminal to leave its normal mode. libuv remembers its descriptor
// for uv_tty_reset_mode, and older versions keep the number after it is closed.
var firstChanged struct {
	sync.Mutex
	tty   *TTY
	stale bool
}

// forgetsClosedTTY is the minor version from which libuv forgets a closed terminal.
const forgetsClosedTTY = 49

// NewTTY wraps uv_tty_init: the handle takes a descriptor of its own for the
// terminal. Writes to the master side of a pseudo-terminal block. Except on Windows, a
// pipe or a socket will do too.
func NewTTY(loop *libuv.Loop, terminal syscall.Conn) (*TTY, error) {
	const op = "uv_tty_init"
	kind, err := descriptor.Guess(op, terminal)
	if err := cmp.Or(err, checkKind(op, terminal, libuv.TTYHandle)); err != nil {
		return nil, err
	}
	if kind == libuv.UnknownHandle { // as a descriptor that is not open
		return nil, uverr.Err(op, "", libuv.EINVAL)
	}
	if kind != libuv.TTYHandle {
		return newTTYOnNonTerminal(loop, op, terminal)
	}
	given, err := descriptor.Duplicate(op, terminal)
	if err != nil {
		return nil, err
	}
	t := new(TTY)
	err = t.open(loop, op, libuv.TTYHandle, t, func(loop *C.uv_loop_t, h unsafe.Pointer) C.int {
		status := C.uv_tty_init(loop, (*C.uv_tty_t)(h), C.uv_file(given), 0)
		t.writesBlock = status == 0 && (runtime.GOOS == "windows" || int(C.gouv_fileno((*C.uv_handle_t)(h))) == given)
		return status
	})
	// Where it can, libuv opens the terminal anew, and owns only that descriptor.
	if !t.writesBlock {
		descriptor.Close(given)
	}
	return opened(t, err)
}

func newTTYOnNonTerminal(loop *libuv.Loop, op string, file syscall.Conn) (*TTY, error) {
	adoption, err := descriptor.Adopt(op, file)
	if err != nil {
		return nil, err
	}
	t := new(TTY)
	t.adoption = adoption
	err = t.open(loop, op, libuv.TTYHandle, t, func(loop *C.uv_loop_t, h unsafe.Pointer) C.int {
		return C.uv_tty_init(loop, (*C.uv_tty_t)(h), C.uv_file(adoption.FD), 0)
	})
	if err != nil {
		adoption.Close()
	}
	return opened(t, err)
}

func (t *TTY) tty() *C.uv_tty_t { return (*C.uv_tty_t)(t.object.Ptr()) }

func (t *TTY) base() *stream {
	if t == nil {
		return nil
	}
	return &t.stream
}

// SetMode wraps uv_tty_set_mode.
func (t *TTY) SetMode(mode TTYMode) error {
	const op = "uv_tty_set_mode"
	if mode < TTYNormal || mode > TTYRawVT {
		return uverr.Refuse(op, errTTYMode)
	}
	if mode == TTYRawVT {
		if err := uverr.Require(op, 51); err != nil {
			return err
		}
	}
	return t.do(op, func() C.int {
		firstChanged.Lock()
		defer firstChanged.Unlock()
		status := C.uv_tty_set_mode(t.tty(), C.uv_tty_mode_t(mode))
		if status == 0 && mode != TTYNormal && firstChanged.tty == nil {
			firstChanged.tty = t
		}
		return status
	})
}

func (t *TTY) beforeClose() {
	t.leavePoller()
	firstChanged.Lock()
	defer firstChanged.Unlock()
	C.uv_tty_set_mode(t.tty(), C.UV_TTY_MODE_NORMAL) // fails only if the terminal is gone
	if firstChanged.tty == t {
		firstChanged.tty, firstChanged.stale = nil, !libuv.Version().AtLeast(1, forgetsClosedTTY)
	}
}

// Size wraps uv_tty_get_winsize.
func (t *TTY) Size() (columns, rows int, err error) {
	var width, height C.int
	err = t.do("uv_tty_get_winsize", func() C.int { return C.uv_tty_get_winsize(t.tty(), &width, &height) })
	return int(width), int(height), err
}

// ResetTTYMode wraps uv_tty_reset_mode: it restores the first terminal whose mode
// was changed, for a program that is about to exit. Any goroutine may call it.
// Once such a terminal has been closed, doing so for another needs libuv 1.49.
func ResetTTYMode() error {
	const op = "uv_tty_reset_mode"
	firstChanged.Lock()
	defer firstChanged.Unlock()
	switch {
	case firstChanged.tty == nil:
		return nil
	case runtime.GOOS == "windows" && !libuv.Version().AtLeast(1, 51): // it would do nothing
		return uverr.Require(op, 51)
	case firstChanged.stale:
		return uverr.Require(op, forgetsClosedTTY)
	}
	return uverr.Err(op, "", libuv.Errno(C.uv_tty_reset_mode()))
}

// SetVirtualTerminal wraps uv_tty_set_vterm_state: it says whether the console
// handles escape sequences itself. It matters only on Windows.
func SetVirtualTerminal(supported bool) {
	if supported {
		C.uv_tty_set_vterm_state(C.UV_TTY_SUPPORTED)
	} else {
		C.uv_tty_set_vterm_state(C.UV_TTY_UNSUPPORTED)
	}
}

// VirtualTerminal wraps uv_tty_get_vterm_state. Outside Windows the error is
// [libuv.ENOTSUP].
func VirtualTerminal() (supported bool, err error) {
	var state C.uv_tty_vtermstate_t
	err = uverr.Err("uv_tty_get_vterm_state", "", libuv.Errno(C.uv_tty_get_vterm_state(&state)))
	return err == nil && state == C.UV_TTY_SUPPORTED, err
}

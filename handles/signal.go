package handles

// #include "uv.h"
import "C"

import (
	"errors"
	"os"
	"syscall"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Signal is a uv_signal_t. Every active one hears each signal, as does every
// channel given to [signal.Notify]. While one is active, the signal's default
// action is off.
//
// [signal.Ignore] silences the handles for those signals too, until another is
// started, and [signal.Reset] brings back the default action. Ignoring SIGCHLD
// also hides the exits of processes, until the next [Spawn].
//
// Go cannot give SIGTSTP, SIGTTIN or SIGTTOU its default action back, except by way
// of [signal.Ignore]. So the last handle for one of those also ends any
// [signal.Notify] for it that began after the first handle did.
//
// On Windows, an active handle takes its signal away from [signal.Notify].
type Signal struct {
	handle
	onSignal func(os.Signal)
	watched  syscall.Signal // zero while stopped
	oneShot  bool
}

var (
	errReservedSignal = errors.New("the signal cannot be caught, or is one that Go's runtime needs")
	errNotASignal     = errors.New("not a signal of this system")
)

// NewSignal wraps uv_signal_init.
func NewSignal(loop *libuv.Loop) (*Signal, error) {
	s := new(Signal)
	return opened(s, s.open(loop, "uv_signal_init", libuv.SignalHandle, s, func(loop *C.uv_loop_t, h unsafe.Pointer) C.int {
		return C.uv_signal_init(loop, (*C.uv_signal_t)(h))
	}))
}

func (s *Signal) signal() *C.uv_signal_t { return (*C.uv_signal_t)(s.object.Ptr()) }

// Start wraps uv_signal_start. On an active handle it replaces the signal and the
// callback. With a nil callback, the signal has no effect.
//
// It refuses SIGKILL, SIGSTOP, SIGURG, SIGPROF, SIGSEGV, SIGBUS, SIGFPE, SIGILL,
// SIGTRAP, SIGSYS and 32 to 34. Windows has only SIGINT, SIGBREAK (21), SIGWINCH (28),
// and SIGHUP or SIGTERM for the closing of the console.
func (s *Signal) Start(sig os.Signal, onSignal func(os.Signal)) error {
	return s.start("uv_signal_start", sig, onSignal, false)
}

// StartOnce is uv_signal_start_oneshot: the handle stops just before its first
// callback. libuv's own version would reset the signal's action under Go.
func (s *Signal) StartOnce(sig os.Signal, onSignal func(os.Signal)) error {
	return s.start("uv_signal_start_oneshot", sig, onSignal, true)
}

func (s *Signal) start(op string, sig os.Signal, onSignal func(os.Signal), oneShot bool) error {
	number, err := numberOf(op, sig)
	if err != nil {
		return err
	}
	status := libuv.Errno(C.gouv_signal_prepare(watchedAs(number)))
	switch {
	case status == libuv.EINVAL:
		return uverr.At(uverr.Refuse(op, errReservedSignal), sig.String())
	case status < 0:
		return uverr.Err(op, sig.String(), status)
	}
	return s.do(op, func() C.int {
		status := C.uv_signal_start(s.signal(), C.uv_signal_cb(C.gouv_on_signal), watchedAs(number))
		if status == 0 {
			s.onSignal, s.oneShot = onSignal, oneShot
			s.watch(syscall.Signal(number))
		}
		return status
	})
}

func numberOf(op string, sig os.Signal) (C.int, error) {
	number, ok := sig.(syscall.Signal)
	if !ok || number < 0 || number >= C.NSIG {
		return 0, uverr.Refuse(op, errNotASignal)
	}
	return C.int(number), nil
}

// Stop wraps uv_signal_stop.
func (s *Signal) Stop() error {
	return s.do("uv_signal_stop", func() C.int {
		s.watch(0)
		return C.uv_signal_stop(s.signal())
	})
}

func (s *Signal) event(core.Event) {
	sig := s.watched
	if s.oneShot {
		uverr.Must(s.Stop())
	}
	if s.onSignal != nil {
		s.onSignal(sig)
	}
}

func (s *Signal) beforeClose() { s.watch(0) }

// watch changes the handle's signal; zero is none. It subscribes to the new one first, so that
// a signal which stays the same never has its default action.
func (s *Signal) watch(sig syscall.Signal) {
	subscribe(sig, +1)
	subscribe(s.watched, -1)
	s.watched = sig
}

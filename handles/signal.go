package handles

// #include "uv.h"
import "C"

import (
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
)

// Signal is a uv_signal_t. Every active one hears each signal, as does every
// channel given to [signal.Notify]. While one is active, the signal's default
// action is off.
//
// [signal.Reset] and [signal.Ignore] silence the handles for those signals too,
// until the last has stopped. Ignoring SIGCHLD also hides the exits of processes.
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
// callback.
//
// It refuses SIGKILL, SIGSTOP, SIGURG, SIGPROF, SIGSEGV, SIGBUS, SIGFPE, SIGILL,
// SIGTRAP, SIGSYS and 32 to 34.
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
	switch {
	case err != nil:
		return err
	case onSignal == nil:
		return core.Refuse(op, libuv.ErrNilCallback)
	}
	switch status := libuv.Errno(C.gouv_signal_status(number)); {
	case status == libuv.EINVAL:
		return core.At(core.Refuse(op, errReservedSignal), sig.String())
	case status < 0:
		return core.Err(op, "", status)
	}
	return s.do(op, func() C.int {
		status := C.uv_signal_start(s.signal(), C.uv_signal_cb(C.gouv_on_signal), number)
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
		return 0, core.Refuse(op, errNotASignal)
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

func (s *Signal) event(event core.Event) {
	if s.oneShot {
		core.Must(s.Stop())
	}
	s.onSignal(syscall.Signal(event.Detail))
}

func (s *Signal) beforeClose() { s.watch(0) }

// watch subscribes before it unsubscribes, so that no default action gets in.
func (s *Signal) watch(sig syscall.Signal) {
	subscribe(sig, +1)
	subscribe(s.watched, -1)
	s.watched = sig
}

// A subscription passes one signal from Go's handler on to libuv's.
type subscription struct {
	watchers int
	arrivals chan os.Signal
	ended    chan struct{}
}

var subscriptions struct {
	sync.Mutex
	bySignal [C.NSIG]subscription
}

// A burst that outruns the goroutine by more than this is merged, as the kernel
// merges pending signals.
const signalBacklog = 64

func subscribe(sig syscall.Signal, change int) {
	if sig == 0 || sig == syscall.SIGCHLD { // uv_signal.c delivers that one
		return
	}
	subscriptions.Lock()
	defer subscriptions.Unlock()
	s := &subscriptions.bySignal[sig]
	switch s.watchers += change; {
	case s.watchers == 0:
		signal.Stop(s.arrivals)
		close(s.arrivals)
		<-s.ended
	case s.watchers == 1 && change > 0:
		s.arrivals, s.ended = make(chan os.Signal, signalBacklog), make(chan struct{})
		signal.Notify(s.arrivals, sig)
		go forward(sig, s.arrivals, s.ended)
	}
}

func forward(sig syscall.Signal, arrivals <-chan os.Signal, ended chan<- struct{}) {
	defer close(ended)
	for range arrivals {
		C.gouv_signal_deliver(C.int(sig))
	}
}

//go:build unix

package handles

// #include "uv.h"
import "C"

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// watchedAs returns libuv's number for a signal.
func watchedAs(number C.int) C.int { return number }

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

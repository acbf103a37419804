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

// A subscription keeps Go's handler installed for a signal, and its default action off.
type subscription struct {
	watchers int
	unread   chan os.Signal
	// restoresStop says that the signal is one that stops the process, and gets that action
	// back at the end. Go would keep its handler after the last channel.
	restoresStop bool
}

var subscriptions struct {
	sync.Mutex
	bySignal [C.NSIG]subscription
}

// subscribe adds change to the number of a signal's watchers.
func subscribe(sig syscall.Signal, change int) {
	if sig == 0 {
		return
	}
	subscriptions.Lock()
	defer subscriptions.Unlock()
	s := &subscriptions.bySignal[sig]
	s.watchers += change
	switch {
	case s.watchers == 0:
		s.end(sig)
	case change > 0:
		s.renew(sig)
	}
}

// renew has Go's handler and libuv's both hear the signal, whatever came before.
func (s *subscription) renew(sig syscall.Signal) {
	number := C.int(sig)
	needsChannel := C.gouv_signal_needs_no_channel(number) == 0
	if !needsChannel && C.gouv_signal_is_shared(number) != 0 {
		return
	}
	if s.watchers == 1 {
		stops := sig == syscall.SIGTSTP || sig == syscall.SIGTTIN || sig == syscall.SIGTTOU
		s.restoresStop = stops && C.gouv_signal_is_default(number) != 0
	}
	if s.unread == nil {
		s.unread = make(chan os.Signal, 1)
	}
	signal.Notify(s.unread, sig) // this also undoes signal.Ignore
	C.gouv_signal_share(number)
	if !needsChannel {
		signal.Stop(s.unread) // or each arrival would wake a second thread
	}
}

func (s *subscription) end(sig syscall.Signal) {
	if s.unread != nil {
		signal.Stop(s.unread)
	}
	if s.restoresStop && C.gouv_signal_is_shared(C.int(sig)) != 0 {
		signal.Ignore(sig) // so that Go installs its handler again for a later channel
		C.gouv_signal_set_default(C.int(sig))
	}
	*s = subscription{}
}

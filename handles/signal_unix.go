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
}

var subscriptions struct {
	sync.Mutex
	bySignal [C.NSIG]subscription
}

func subscribe(sig syscall.Signal, change int) {
	if sig == 0 || sig == syscall.SIGCHLD { // which is shared from the start
		return
	}
	subscriptions.Lock()
	defer subscriptions.Unlock()
	s := &subscriptions.bySignal[sig]
	switch s.watchers += change; {
	case s.watchers == 0:
		signal.Stop(s.unread)
	case s.watchers == 1 && change > 0:
		s.unread = make(chan os.Signal, 1)
		signal.Notify(s.unread, sig) // this also undoes signal.Ignore
		C.gouv_signal_share(C.int(sig))
		if C.gouv_signal_needs_no_channel(C.int(sig)) != 0 {
			signal.Stop(s.unread) // or each arrival would wake a second thread
		}
	}
}

//go:build unix

package handles

// #include "uv_handles.h"
import "C"

import (
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

// From 1.45, libuv does not report that accept has failed.
var acceptFailsSilently = libuv.Version().AtLeast(1, 45)

// stuckListeners finds those of a loop's listeners on which libuv spins. It scans them once in
// some hundred turns, so it never wakes a loop. A listener is stuck if it has a connection in
// its backlog at two scans in a row, and has reported none in between.
type stuckListeners struct {
	watched map[*listener]struct{}
	check   *Check // open while there are any
}

func (s *stuckListeners) watch(l *listener) {
	if !acceptFailsSilently {
		return
	}
	if s.check == nil {
		check, err := NewCheck(l.server.Loop())
		if err != nil {
			return // the loop is being torn down
		}
		check.hide()
		check.callback = s.scan
		uverr.Must(check.Unref())
		C.uv_check_start(check.check(), C.uv_check_cb(C.gouv_on_rare_check))
		s.check, s.watched = check, map[*listener]struct{}{}
	}
	s.watched[l] = struct{}{}
}

func (s *stuckListeners) forget(l *listener) {
	delete(s.watched, l)
	if s.check != nil && len(s.watched) == 0 {
		uverr.Must(s.check.Close(nil))
		s.check = nil
	}
}

func (s *stuckListeners) scan() {
	for l := range s.watched {
		backlogged := l.acceptor != nil && !l.waiting && hasEvents(l.server.fd())
		if backlogged && l.suspect {
			l.pause()
		} else {
			l.suspect = backlogged
		}
	}
}

func hasEvents(fd int) bool {
	ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
	return ready > 0
}

//go:build unix

package handles

/*
#cgo nocallback has_more
#include <poll.h>
#include <sys/ioctl.h>
#include "uv.h"

// Without a hang-up, the end is a Ctrl-D that more typing has followed.
static int has_more(int fd) {
  struct pollfd state = {.fd = fd, .events = POLLIN};
  int bytes = 0;
  return poll(&state, 1, 0) > 0 && state.revents & POLLHUP && ioctl(fd, FIONREAD, &bytes) == 0 && bytes > 0;
}
*/
import "C"

import (
	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
)

func (p *Pipe) event(event core.Event) { p.readOnPastHangUp(event) }
func (t *TTY) event(event core.Event)  { t.readOnPastHangUp(event) }

// readOnPastHangUp is event for a stream that can give less than it has: a terminal, a
// pipe of packets, or one that carries handles. After a hang-up, libuv may take such a
// read for the last.
func (s *stream) readOnPastHangUp(event core.Event) {
	if event.Status == C.UV_EOF && C.has_more(C.int(s.fd())) != 0 {
		event.Status = libuv.Errno(s.readStart(s.lender))
	}
	if event.Status != 0 || s.lender != nil || s.listening() {
		s.event(event)
	}
}

//go:build unix

package handles

/*
#cgo nocallback has_more
#include <poll.h>
#include <sys/ioctl.h>
#include "uv.h"

// Reports whether fd has hung up with data unread. Without a hang-up, the end was a
// Ctrl-D, and the data was typed after it.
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

func (p *Pipe) event(event core.Event) { p.readPastHangUp(event) }
func (t *TTY) event(event core.Event)  { t.readPastHangUp(event) }

// readPastHangUp is event for a stream whose reads may be short while more data waits: a
// terminal, a pipe of packets, or one that carries handles. After a hang-up, libuv may report
// the end after such a read, so reading is started again.
func (s *stream) readPastHangUp(event core.Event) {
	if event.Status == C.UV_EOF && C.has_more(C.int(s.fd())) != 0 {
		event.Status = libuv.Errno(s.readStart(s.allocator))
	}
	if event.Status != 0 || s.allocator != nil || s.listening() {
		s.event(event)
	}
}

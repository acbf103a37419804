package handles

/*
#cgo nocallback uv_accept
#include "uv.h"
*/
import "C"

import (
	"math"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

// listening is true of a server, which cannot carry data.
func (s *stream) listening() bool { return s.listener != nil }

func (s *stream) listen(backlog int, onConnection func(error)) error {
	return s.doWithInt("uv_listen", backlog, math.MinInt32, func(backlog C.int) C.int {
		if s.carriesData || s.connecting {
			return C.UV_EINVAL
		}
		l := s.listener
		if l == nil {
			l = &listener{server: s}
		}
		status := l.listen(backlog)
		if status == 0 {
			s.listener, l.onConnection = l, onConnection
		}
		return status
	})
}

func (s *stream) connection(status libuv.Errno) {
	s.listener.reported(status)
	if onConnection := s.listener.onConnection; onConnection != nil {
		onConnection(uverr.Err("uv_listen", "", status))
	}
}

// accept wraps uv_accept. It checks the client first: if libuv refuses that, the connection is
// lost.
func (s *stream) accept(client *fdHandle) C.int {
	switch {
	case s.listening() && s.listener.empty():
		return C.UV_EAGAIN
	case client.fd() >= 0:
		return C.UV_EBUSY
	case s.listening():
		return s.listener.accept(client)
	}
	return s.uvAccept(client)
}

func (s *stream) uvAccept(client *fdHandle) C.int {
	return C.uv_accept(s.uvStream(), (*C.uv_stream_t)(client.object.Ptr()))
}

package handles

// #include "uv_handles.h"
import "C"

import "github.com/go-libuv/libuv"

// A listener is the state of a server. On Windows, libuv needs no help with it.
type listener struct {
	server       *stream
	onConnection func(error)
}

func (l *listener) listen(backlog C.int) C.int {
	if l.server.listening() {
		return 0 // Windows keeps the first backlog, and libuv would queue a pipe's accepts twice
	}
	return C.gouv_listen(l.server.uvStream(), max(backlog, 1), l.server.uvStream()) // libuv asserts a backlog
}

func (*listener) reported(libuv.Errno)            {}
func (*listener) empty() bool                     { return false }
func (l *listener) accept(client *fdHandle) C.int { return l.server.uvAccept(client) }
func (*listener) close()                          {}

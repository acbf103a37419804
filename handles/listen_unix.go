//go:build unix

package handles

// #include "uv_handles.h"
import "C"

import (
	"errors"
	"net/netip"
	"syscall"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/descriptor"
	"github.com/go-libuv/libuv/internal/uverr"
)

// A listener is the state of a server.
//
// When accept keeps failing, as in a process with no descriptor left, libuv tries again at
// once and for ever: 1.44 without leaving its callback, and later releases in every turn.
// Only closing the handle stops it. So the server's own handle just holds the socket, and a
// hidden one accepts on a duplicate. To pause, that one is closed, and later replaced.
type listener struct {
	server       *stream
	onConnection func(error)
	backlog      C.int

	acceptor *Pipe  // which takes any socket; nil during a pause
	retry    *Timer // nil except during a pause
	waiting  bool   // the acceptor holds a connection for Accept
	suspect  bool   // see stuckListeners
}

const acceptPause = 100 * time.Millisecond

// IsActive wraps uv_is_active: it reports whether the stream is reading or listening.
func (s *stream) IsActive() (active bool) {
	s.inspect("uv_is_active", func() { active = s.listening() || C.uv_is_active(s.native()) != 0 })
	return active
}

func (s *stream) afterRef() {
	if s.listening() {
		s.listener.copyRef()
	}
}

func (l *listener) copyRef() {
	if l.acceptor != nil {
		core.SetRef(l.acceptor, l.server.HasRef())
	}
	if l.retry != nil {
		core.SetRef(l.retry, l.server.HasRef())
	}
}

func (l *listener) listen(backlog C.int) C.int {
	l.backlog = backlog
	if l.server.listening() { // a second uv_listen aborts if a connection waits for Accept
		return statusOf(syscall.Listen(l.server.fd(), int(backlog)))
	}
	err := l.prepareSocket()
	if err == nil {
		err = l.openAcceptor()
	}
	if err == nil {
		core.Shared[stuckListeners](l.server.object.Loop()).watch(l)
	}
	return statusOf(err)
}

// prepareSocket does to the server's own handle what uv_listen would do first.
func (l *listener) prepareSocket() error {
	switch server := l.server.self.(type) {
	case *Pipe:
		if server.ipc || server.fd() < 0 {
			return libuv.EINVAL
		}
	case *TCP:
		if server.fd() < 0 {
			return server.Bind(netip.AddrPortFrom(netip.IPv4Unspecified(), 0), 0)
		}
		_, err := server.LocalAddr() // reports what Bind has held back
		return err
	}
	return nil
}

func (l *listener) openAcceptor() error {
	const op = "uv_listen"
	fd, err := descriptor.Duplicate(op, FD(l.server.fd()))
	if err != nil {
		return err
	}
	acceptor, err := NewPipe(l.server.Loop(), false)
	if err != nil {
		descriptor.Close(fd)
		return err
	}
	acceptor.hide()
	status := acceptor.openDescriptor(fd)
	if status < 0 {
		descriptor.Close(fd)
	} else {
		status = C.gouv_listen(acceptor.uvStream(), l.backlog, l.server.uvStream())
	}
	if status < 0 {
		uverr.Must(acceptor.Close(nil))
		return libuv.Errno(status)
	}
	l.closeHandles()
	l.acceptor = acceptor
	l.copyRef()
	return nil
}

// reported records the status of a connection callback, and pauses after a failure.
func (l *listener) reported(status libuv.Errno) {
	l.waiting, l.suspect = status == 0, false
	if status < 0 {
		l.pause()
	}
}

// empty reports whether it is certain that no connection waits for Accept.
func (l *listener) empty() bool { return !l.waiting }

func (l *listener) accept(client *fdHandle) C.int {
	l.waiting = false
	status := l.acceptor.uvAccept(client)
	if status < 0 { // libuv has dropped the connection, and might never look for another
		C.gouv_listen(l.acceptor.uvStream(), l.backlog, l.server.uvStream())
	}
	return status
}

// pause leaves new connections in the backlog, until an acceptor can be opened again.
func (l *listener) pause() {
	l.closeHandles()
	retry, err := NewTimer(l.server.Loop())
	if err != nil {
		return // the loop is being torn down
	}
	retry.hide()
	uverr.Must(retry.Start(acceptPause, acceptPause, func() { _ = l.openAcceptor() }))
	l.retry = retry
	l.copyRef()
}

func (l *listener) closeHandles() {
	// The loop's teardown may have got to either first.
	if l.acceptor != nil {
		uverr.Must(l.acceptor.Close(nil))
	}
	if l.retry != nil {
		uverr.Must(l.retry.Close(nil))
	}
	l.acceptor, l.retry, l.suspect = nil, nil, false
}

func (l *listener) close() {
	l.closeHandles()
	core.Shared[stuckListeners](l.server.object.Loop()).forget(l)
}

// statusOf returns the code of an error of libuv or of the system.
func statusOf(err error) C.int {
	if system, ok := errors.AsType[syscall.Errno](err); ok {
		return C.int(libuv.ErrnoOf(system))
	}
	code, _ := errors.AsType[libuv.Errno](err)
	return C.int(code)
}

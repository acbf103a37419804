//go:build unix

package main

/*
#include <stdlib.h>
#include "multi.h"

void goWatch(uintptr_t user, int fd, int what);
void goSetTimer(uintptr_t user, long milliseconds);
void goDone(uintptr_t user, int port, char* answer, int error);
*/
import "C"

import (
	"runtime/cgo"
	"syscall"
	"time"
	"unsafe"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/uv"
)

// A client does the library's waiting: with a Poll for each of its sockets, and one timer.
type client struct {
	loop   *uv.Loop
	multi  *C.multi
	polls  map[C.int]*handles.Poll
	timer  *uv.Timer
	onDone func(port int, answer string, err error)
}

// newClient returns a client that lasts as long as its loop.
func newClient(l *uv.Loop, onDone func(port int, answer string, err error)) (*client, error) {
	c := &client{loop: l, polls: map[C.int]*handles.Poll{}, onDone: onDone}
	user := cgo.NewHandle(c)
	c.multi = C.multi_new(C.multi_callbacks{
		watch: (*[0]byte)(C.goWatch), set_timer: (*[0]byte)(C.goSetTimer), done: (*[0]byte)(C.goDone), user: C.uintptr_t(user),
	})
	if c.multi == nil {
		user.Delete()
		return nil, syscall.ENOMEM
	}
	l.AddCleanup(func() {
		C.multi_free(c.multi)
		user.Delete()
	})
	return c, nil
}

func clientOf(user C.uintptr_t) *client { return cgo.Handle(user).Value().(*client) }

func errorOf(errno C.int) error {
	if errno == 0 {
		return nil
	}
	return syscall.Errno(errno)
}

func (c *client) ask(port int, question string, timeout time.Duration) {
	text := C.CString(question)
	defer C.free(unsafe.Pointer(text))
	if errno := C.multi_add(c.multi, C.int(port), text, C.long(timeout.Milliseconds())); errno != 0 {
		c.report(port, "", errorOf(errno))
	}
}

// report waits for the library to return, so that onDone may call it again, or start a task.
func (c *client) report(port int, answer string, err error) {
	c.loop.NextTick(func() { c.onDone(port, answer, err) })
}

func (c *client) watch(fd, what C.int) (err error) {
	poll := c.polls[fd]
	switch {
	case what == C.MULTI_REMOVE && poll == nil:
		return nil
	case what == C.MULTI_REMOVE:
		delete(c.polls, fd)
		return poll.Close(nil)
	case poll == nil:
		poll, err = handles.NewPoll(c.loop.Raw(), handles.FD(fd))
		if err != nil {
			return err
		}
		c.polls[fd] = poll
	}
	events := handles.Readable
	if what == C.MULTI_OUT {
		events = handles.Writable
	}
	// The library finds a socket's error by itself.
	return poll.Start(events, func(handles.Events, error) { C.multi_socket_action(c.multi, fd) })
}

//export goWatch
func goWatch(user C.uintptr_t, fd, what C.int) {
	c := clientOf(user)
	if err := c.watch(fd, what); err != nil {
		c.loop.Fail(err)
	}
}

//export goSetTimer
func goSetTimer(user C.uintptr_t, milliseconds C.long) {
	c := clientOf(user)
	c.timer.Stop()
	if milliseconds >= 0 {
		delay := time.Duration(milliseconds) * time.Millisecond
		c.timer = c.loop.SetTimeout(delay, func() { C.multi_socket_action(c.multi, C.MULTI_TIMEOUT) })
	}
}

//export goDone
func goDone(user C.uintptr_t, port C.int, answer *C.char, errno C.int) {
	clientOf(user).report(int(port), C.GoString(answer), errorOf(errno))
}

package cluster

import (
	"encoding/binary"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/inet"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

// Sockets are handed over on a pipe of their own, where no message can delay them. The
// primary writes a listener's number with each, and keeps its copy until the worker has
// answered with a byte. The worker answers before it reads the socket, so one that is
// unanswered when the pipe ends is untouched, and can go to another.
const (
	numberSize     = 4
	refused, taken = 0, 1
)

// pauseAfterRefusal keeps the primary from spinning on a worker that is out of descriptors.
const pauseAfterRefusal = 20 * time.Millisecond

// A socketSender is the primary's end of that pipe.
type socketSender struct {
	loop       *uv.Loop
	pipe       *handles.Pipe
	unanswered []func(taken bool)
	paused     bool
	closed     bool
	onFree     func()
}

func (c *socketSender) start(l *uv.Loop, pipe *handles.Pipe, onFree func()) {
	c.loop, c.pipe, c.onFree = l, pipe, onFree
	uverr.Must(pipe.Unref())
	uverr.Must(pipe.ReadStart(c.receive))
}

// free is true of one socket at a time, so that a blocked worker holds up no more.
func (c *socketSender) free() bool { return len(c.unanswered) == 0 && !c.paused && !c.closed }

// send reports whether the socket went out. If so, answer is called later.
func (c *socketSender) send(listener uint32, socket handles.Stream, answer func(taken bool)) bool {
	if _, err := c.pipe.TryWriteHandle(binary.LittleEndian.AppendUint32(nil, listener), socket.(handles.Socket)); err != nil {
		c.pause()
		return false
	}
	c.unanswered = append(c.unanswered, answer)
	return true
}

func (c *socketSender) receive(answers []byte, err error) {
	if c.loop.Stopped() {
		return
	}
	if err != nil {
		c.close()
		return
	}
	for _, b := range answers[:min(len(answers), len(c.unanswered))] {
		answer := c.unanswered[0]
		c.unanswered = c.unanswered[1:]
		if b == refused {
			c.pause()
		}
		answer(b == taken)
	}
	c.onFree()
}

func (c *socketSender) pause() {
	c.paused = true
	c.loop.SetTimeout(pauseAfterRefusal, func() {
		c.paused = false
		c.onFree()
	}).Unref()
}

func (c *socketSender) close() {
	unanswered := c.unanswered
	c.closed, c.unanswered = true, nil
	uverr.Must(c.pipe.Close(nil))
	for _, answer := range unanswered {
		answer(false)
	}
}

// receiveSockets is the worker's end.
//
// A read never goes past a write that carries a descriptor, so each has one number.
func receiveSockets(l *uv.Loop, pipe *handles.Pipe, listeners map[uint32]*Listener) {
	uverr.Must(pipe.Unref())
	uverr.Must(pipe.ReadStart(func(p []byte, _ error) {
		if len(p) != numberSize || l.Stopped() {
			return
		}
		var socket handles.Stream
		l.EmptySnapshot().Run(func() { socket = acceptPassed(pipe) }) // as any accepted connection
		recipient := listeners[binary.LittleEndian.Uint32(p)]
		answer := byte(taken)
		if recipient == nil || socket == nil {
			answer = refused
		}
		_, _ = pipe.TryWrite([]byte{answer}) // fails only if the primary is gone
		switch {
		case answer == taken:
			recipient.take(socket)
		case socket != nil:
			uverr.Must(socket.Close(nil))
		case recipient != nil:
			inet.WarnOfAccept(l, recipient.addr, uverr.Err(listenOp, "", libuv.EMFILE))
		}
	}))
}

// acceptPassed returns nil if the system has dropped the descriptor, for want of room.
func acceptPassed(pipe *handles.Pipe) handles.Stream {
	var socket interface {
		handles.Stream
		handles.Socket
	}
	var err error
	if pipe.PendingType() == libuv.TCPHandle {
		socket, err = handles.NewTCP(pipe.Loop())
	} else {
		socket, err = handles.NewPipe(pipe.Loop(), false)
	}
	accepted, _ := inet.SetUp[handles.Stream](socket, err, func() error { return pipe.Accept(socket) })
	return accepted
}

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

// A socketSender is the primary's end of the pipe for sockets.
type socketSender struct {
	loop           *uv.Loop
	pipe           *handles.Pipe
	awaitingAnswer []func(taken bool)
	paused         bool
	closed         bool
	onFree         func()
}

func (s *socketSender) start(l *uv.Loop, pipe *handles.Pipe, onFree func()) {
	s.loop, s.pipe, s.onFree = l, pipe, onFree
	uverr.Must(pipe.Unref())
	uverr.Must(pipe.ReadStart(s.receive))
}

// free reports whether a socket may be sent. Only one is under way at a time, so that a
// blocked worker holds up no more than that.
func (s *socketSender) free() bool { return len(s.awaitingAnswer) == 0 && !s.paused && !s.closed }

// send reports whether the socket went out. If so, answer is called later.
func (s *socketSender) send(listener uint32, socket handles.Stream, answer func(taken bool)) bool {
	if _, err := s.pipe.TryWriteHandle(binary.LittleEndian.AppendUint32(nil, listener), socket.(handles.Socket)); err != nil {
		s.pause()
		return false
	}
	s.awaitingAnswer = append(s.awaitingAnswer, answer)
	return true
}

func (s *socketSender) receive(answers []byte, err error) {
	if s.loop.Stopped() {
		return
	}
	if err != nil {
		s.close()
		return
	}
	for _, b := range answers[:min(len(answers), len(s.awaitingAnswer))] {
		answer := s.awaitingAnswer[0]
		s.awaitingAnswer = s.awaitingAnswer[1:]
		if b == refused {
			s.pause()
		}
		answer(b == taken)
	}
	s.onFree()
}

func (s *socketSender) pause() {
	s.paused = true
	s.loop.SetTimeout(pauseAfterRefusal, func() {
		s.paused = false
		s.onFree()
	}).Unref()
}

func (s *socketSender) close() {
	awaitingAnswer := s.awaitingAnswer
	s.closed, s.awaitingAnswer = true, nil
	uverr.Must(s.pipe.Close(nil))
	for _, answer := range awaitingAnswer {
		answer(false)
	}
}

// receiveSockets reads the worker's end of the pipe for sockets. A read never goes past a
// write that carries a descriptor, so each read has one listener's number.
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

// acceptPassed accepts the socket that has arrived. It returns nil if the system has dropped
// that, as the process is out of descriptors.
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

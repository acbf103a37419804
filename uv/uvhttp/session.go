package uvhttp

import (
	"bufio"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// A session is a connection's input and output, from the first byte of a request until
// it has no more.
type session struct {
	conn *conn

	reader  *bufio.Reader // on the session itself
	arrived []byte        // what started the session, and is not yet in reader
	head    headRecorder

	out      buffer // gathers the replies to pipelined requests into one write
	flushing bool

	readLimit, writeLimit limit

	draft draft // lent to each reply
}

// A limit is how long to wait for the client: a deadline if one was set, or else until
// it has stalled.
type limit struct {
	set      bool
	deadline time.Time
}

var sessions = sync.Pool{New: func() any {
	s := new(session)
	s.reader = bufio.NewReader(s)
	return s
}}

func newSession(c *conn, arrived []byte) *session {
	s := sessions.Get().(*session)
	s.conn, s.arrived = c, arrived
	return s
}

func (s *session) release() {
	s.reader.Reset(s)
	s.conn, s.arrived = nil, nil
	if max(cap(s.head.bytes), cap(s.out), cap(s.draft.head.fields)) <= 2*uvio.HighWaterMark {
		sessions.Put(s)
	}
}

// keepArrived copies what was only borrowed.
func (s *session) keepArrived() { s.arrived = slices.Clone(s.arrived) }

// hasRequest reports whether input is at hand, without waiting for any.
func (s *session) hasRequest() bool {
	for c := s.conn; s.reader.Buffered()+len(s.arrived) > 0; c.blanks-- {
		if next, _ := s.reader.Peek(1); c.blanks == 0 || next[0] != '\r' && next[0] != '\n' {
			return true
		}
		_, _ = s.reader.Discard(1)
	}
	return false
}

// Read feeds the reader.
func (s *session) Read(p []byte) (n int, err error) {
	if p, err = s.head.admit(p); err != nil {
		return 0, err
	}
	if len(s.arrived) > 0 {
		n = copy(p, s.arrived)
		s.arrived = s.arrived[n:]
	} else {
		n, err = s.receive(p)
	}
	s.head.record(p[:n], err)
	return n, err
}

func (s *session) receive(p []byte) (int, error) {
	server, socket := s.conn.server, s.conn.socket.Blocking()
	if s.head.active && !s.readLimit.set {
		s.readLimit = limit{true, time.Now().Add(server.header)}
	}
	deadline := s.readLimit.deadline
	if !s.readLimit.set {
		deadline = time.Now().Add(server.stall)
	}
	s.flushSoon()
	_ = socket.SetReadDeadline(deadline) // if it is closed, Read says so
	return socket.Read(p)
}

// flushSoon sends the output if the task waits before it has done so itself.
func (s *session) flushSoon() {
	if c := s.conn; len(s.out) > 0 && !c.flushDue {
		c.flushDue = true
		c.server.loop.NextTick(c.onTick)
	}
}

// flush sends the output and then p. With no task, it queues them instead of waiting.
func (s *session) flush(t *uv.Task, p []byte) error {
	s.flushing = true
	out := s.out
	err := s.transmit(t, out)
	if err == nil && len(p) > 0 {
		err = s.transmit(t, p)
	}
	s.out, s.flushing = append(s.out[:0], s.out[len(out):]...), false // a 100 Continue may have come
	s.flushSoon()
	return err
}

// flushIfFull is what bounds the memory that a slow client holds.
func (s *session) flushIfFull(t *uv.Task) error {
	if socket := s.conn.socket; len(s.out)+socket.Buffered() >= uvio.HighWaterMark || socket.Closed() {
		return s.flush(t, nil)
	}
	return nil
}

// A stall is noticed within this part of its limit.
const stallChecks = 4

func (s *session) transmit(t *uv.Task, p []byte) (err error) {
	socket := s.conn.socket
	if t != nil {
		err = s.transmitWaiting(p)
	} else {
		_, err = socket.Send(p)
	}
	if err != nil {
		socket.CloseWithError(err)
	}
	return err
}

func (s *session) transmitWaiting(p []byte) error {
	socket, patience := s.conn.socket, s.conn.server.stall/stallChecks
	for stalls := 1; ; stalls++ {
		deadline, queued := s.writeLimit.deadline, socket.Buffered()
		if !s.writeLimit.set {
			deadline = time.Now().Add(patience)
		}
		_ = socket.Blocking().SetWriteDeadline(deadline)
		n, err := socket.Blocking().Write(p)
		if p = p[n:]; n > 0 || socket.Buffered() < queued {
			stalls = 0
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) || stalls == stallChecks || s.writeLimit.passed() {
			return err
		}
		if s.writeLimit.set {
			stalls = 0
		}
	}
}

func (l limit) passed() bool { return !l.deadline.IsZero() && !time.Now().Before(l.deadline) }

// A buffer is bytes that package http can append to.
type buffer []byte

func (b *buffer) Write(p []byte) (int, error) {
	*b = append(*b, p...)
	return len(p), nil
}

func (b *buffer) WriteString(text string) (int, error) {
	*b = append(*b, text...)
	return len(text), nil
}

package uvhttp

import (
	"bufio"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/go-libuv/libuv/uv/uvio"
)

// A session is a connection's input and output, from the first byte of a request until
// it has no more.
type session struct {
	conn *conn

	reader  *bufio.Reader // on the session itself
	arrived []byte        // what data events brought, and is not yet in reader
	head    headRecorder

	// The header timeout, which starts with the first wait for more of a head.
	headDeadline time.Time
	headOverdue  bool // and has had its last look

	out buffer // gathers the replies to pipelined requests into one write

	// A handler's deadlines take the place of the stall timeout, even if they are zero.
	hasReadDeadline, hasWriteDeadline bool
	writeDeadline                     time.Time

	draft draft // lent to each reply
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
	p, err = s.head.admit(p)
	if err != nil {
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

// receive takes more from the socket, and waits for it within the limit that applies.
func (s *session) receive(p []byte) (int, error) {
	c := s.conn
	socket := c.socket.Blocking()
	c.watchClient()
	s.flushSoon()
	if s.head.active {
		return s.receiveHead(p)
	}
	if !s.hasReadDeadline {
		n, err := socket.ReadWithin(c.server.stall, p)
		if !s.hasReadDeadline || !errors.Is(err, os.ErrDeadlineExceeded) { // or else one was set meanwhile
			return n, err
		}
	}
	return socket.Read(p)
}

func (s *session) receiveHead(p []byte) (int, error) {
	socket := s.conn.socket
	if s.headDeadline.IsZero() {
		s.headDeadline = time.Now().Add(s.conn.server.header)
	}
	left := time.Until(s.headDeadline)
	if !socket.CanRead() {
		if s.headOverdue {
			return 0, os.ErrDeadlineExceeded
		}
		s.headOverdue = left <= 0
	}
	n, err := socket.Blocking().ReadWithin(left, p)
	s.headOverdue = s.headOverdue || err != nil
	return n, err
}

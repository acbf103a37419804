package uvhttp

import (
	"errors"
	"os"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// A session's output: from its buffer to the socket.

// flushSoon sends the output if the task waits before it has done so itself.
func (s *session) flushSoon() {
	if c := s.conn; len(s.out) > 0 && !c.flushDue {
		c.flushDue = true
		c.server.loop.NextTick(c.onTick)
	}
}

// flushIfFull is what bounds the memory that a slow client holds.
func (s *session) flushIfFull(t *uv.Task) error {
	if socket := s.conn.socket; len(s.out)+socket.Buffered() >= uvio.HighWaterMark || socket.Closed() {
		return s.flush(t)
	}
	return nil
}

// flush sends the output. Unless t is nil, it waits until the system has it.
func (s *session) flush(t *uv.Task) error { return s.flushWith(t, nil, "") }

// flushWith is flush that sends p too, and starts the output again with suffix. All three
// have their places before t waits, so another writer's bytes can only follow them.
func (s *session) flushWith(t *uv.Task, p []byte, suffix string) error {
	socket := s.conn.socket
	err := s.queue(s.out)
	s.out = append(s.out[:0], suffix...)
	s.flushSoon()
	switch {
	case err != nil:
	case t == nil && len(p) > 0:
		err = s.queue(p)
	case t != nil && (len(p) > 0 || socket.Buffered() > 0):
		_, err = socket.Blocking().Write(p)
	}
	if err != nil {
		socket.CloseWithError(err) // or the reply would have a hole
	}
	return err
}

// queue gives p to the socket without waiting.
func (s *session) queue(p []byte) (err error) {
	switch socket := s.conn.socket; {
	case !s.writeDeadline.IsZero() && !time.Now().Before(s.writeDeadline):
		err = os.ErrDeadlineExceeded
	case socket.Buffered() == 0:
		_, err = socket.Send(p) // which spares most connections a blocking view
	default:
		_, err = socket.QueueWriter().Write(p)
		if errors.Is(err, uvio.ErrQueueFull) { // such writers seldom look at errors
			s.conn.server.log().Warn("uvhttp: a connection was closed", "client", s.conn.remote, "error", err)
		}
	}
	return err
}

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

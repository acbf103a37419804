package uvhttp

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
)

// What a reply can do beyond [http.ResponseWriter].

func (w *reply) Flush() { _ = w.FlushError() }

func (w *reply) FlushError() error {
	return w.inTurn(func(t *uv.Task) error {
		w.frame(nil, false)
		return w.session.flush(t, nil)
	})
}

var aboutBody = map[string]bool{"Content-Length": true, "Transfer-Encoding": true}

// inform sends a 1xx reply, which HTTP/1.0 does not have.
func (w *reply) inform(status int) {
	_ = w.inTurn(func(t *uv.Task) error {
		w.mu.Lock()
		late := w.head.status != 0
		w.owesContinue = w.owesContinue && status != http.StatusContinue
		w.mu.Unlock()
		if late || w.is10 {
			return nil
		}
		out := &w.session.out
		appendStatusLine(out, false, status)
		_ = w.header.WriteSubset(out, aboutBody)
		*out = append(*out, crlf...)
		return w.session.flush(t, nil)
	})
}

// sendContinue asks for the body, if the client waits for that.
func (w *reply) sendContinue() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s := w.session; w.owesContinue {
		w.owesContinue = false
		appendStatusLine(&s.out, false, http.StatusContinue)
		s.out = append(s.out, crlf...)
		s.flushSoon()
	}
}

func (w *reply) Hijack() (socket net.Conn, buffered *bufio.ReadWriter, err error) {
	err = w.inTurn(func(t *uv.Task) error {
		s, c := w.session, w.session.conn
		w.mu.Lock()
		w.refusal, w.owesContinue = http.ErrHijacked, false
		hasHead := w.head.status != 0
		w.mu.Unlock()
		if hasHead {
			w.frame(nil, false)
		}
		if err := s.flush(nil, nil); err != nil {
			return err
		}
		c.hijacked = true
		c.timer.Stop()
		if !c.upgraded {
			c.server.forget(c)
		}
		c.socket.OffData()
		socket = c.socket.Conn()
		buffered = bufio.NewReadWriter(s.handOver(socket), bufio.NewWriter(socket))
		return socket.SetDeadline(time.Time{})
	})
	return socket, buffered, err
}

// handOver returns a reader for socket, with all that the session has read in its buffer.
func (s *session) handOver(socket net.Conn) *bufio.Reader {
	buffered, _ := s.reader.Peek(s.reader.Buffered())
	early := bytes.Join([][]byte{buffered, s.arrived}, nil)
	s.reader.Reset(s)
	s.arrived = nil
	reader := bufio.NewReaderSize(io.MultiReader(bytes.NewReader(early), socket), max(len(early), s.reader.Size()))
	_, _ = reader.Peek(len(early))
	return reader
}

// EnableFullDuplex has nothing to do: a handler can always read after it has written.
func (*reply) EnableFullDuplex() error { return nil }

func (w *reply) SetReadDeadline(deadline time.Time) error {
	return w.setDeadline(func(s *session) error {
		s.readLimit = limit{true, deadline}
		return s.conn.socket.Blocking().SetReadDeadline(deadline)
	})
}

func (w *reply) SetWriteDeadline(deadline time.Time) error {
	return w.setDeadline(func(s *session) error {
		s.writeLimit = limit{true, deadline}
		return s.conn.socket.Blocking().SetWriteDeadline(deadline)
	})
}

// setDeadline takes no turn, as it may be meant to interrupt a write.
func (w *reply) setDeadline(set func(*session) error) error {
	_, err := module.Blocking(w.loop, func(*uv.Task) (none struct{}, _ error) {
		if w.refusal != nil {
			return none, w.refusal
		}
		return none, set(w.session)
	})
	return err
}

package uvhttp

import (
	"net/http"
	"time"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
)

// What a reply can do beyond [http.ResponseWriter].

func (w *reply) Flush() { _ = w.FlushError() }

func (w *reply) FlushError() error {
	w.mu.Lock()
	w.setStatus(http.StatusOK) // now, as the loop may get to the flush after this has returned
	w.mu.Unlock()
	return w.pass(nil, false)
}

// control runs fn on the loop, unless the reply is over.
func (w *reply) control(fn func(s *session) error) error {
	_, err := module.Blocking(w.loop, func(*uv.Task) (none struct{}, _ error) {
		if w.refusal != nil {
			return none, w.refusal
		}
		return none, fn(w.session)
	})
	return err
}

var aboutBody = map[string]bool{"Content-Length": true, "Transfer-Encoding": true}

// inform sends a 1xx reply, which HTTP/1.0 does not have.
func (w *reply) inform(status int) {
	_ = w.control(func(s *session) error {
		w.mu.Lock()
		late := w.head.status != 0
		w.owesContinue = w.owesContinue && status != http.StatusContinue
		w.mu.Unlock()
		if late || w.is10 {
			return nil
		}
		appendStatusLine(&s.out, false, status)
		_ = w.header.WriteSubset(&s.out, aboutBody)
		s.out = append(s.out, crlf...)
		return s.flush(nil)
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

func (w *reply) abort() {
	if !w.over {
		w.conn.socket.CloseWithError(http.ErrAbortHandler)
	}
}

// CloseNotify is the old form of the request's context, on which some routers still insist.
func (w *reply) CloseNotify() <-chan bool { return closeNotice((*requestContext)(w)) }

// EnableFullDuplex has nothing to do: a handler can always read after it has written.
func (*reply) EnableFullDuplex() error { return nil }

func (w *reply) SetReadDeadline(deadline time.Time) error {
	return w.control(func(s *session) error {
		s.hasReadDeadline = true
		return s.conn.socket.Blocking().SetReadDeadline(deadline)
	})
}

func (w *reply) SetWriteDeadline(deadline time.Time) error {
	return w.control(func(s *session) error {
		s.hasWriteDeadline, s.writeDeadline = true, deadline
		s.conn.socket.SetStallTimeout(0)
		return s.conn.socket.Blocking().SetWriteDeadline(deadline)
	})
}

// clearDeadlines brings the server's own limits back, after a handler that set deadlines.
func (s *session) clearDeadlines() {
	if c := s.conn; s.hasReadDeadline || s.hasWriteDeadline {
		s.hasReadDeadline, s.hasWriteDeadline, s.writeDeadline = false, false, time.Time{}
		c.socket.SetStallTimeout(c.server.stall)
		_ = c.socket.Blocking().SetDeadline(time.Time{}) // fails only if it is closed
	}
}

package uvhttp

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/go-libuv/libuv/internal/module"
)

// A relay's work on the server's goroutine.

// run takes the steps until the handler has returned. An error means that the reply must be
// aborted.
func (q *relay) run() error {
	defer q.leave()
	<-q.wake // a short reply is then finished, and its body can be discarded as usual
	for s := q.next(); s != nil; s = q.next() {
		q.take(s)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.aborted && q.failure == nil {
		return http.ErrAbortHandler
	}
	return q.failure
}

// next waits for a step, and returns nil after the last.
func (q *relay) next() *step {
	for {
		q.mu.Lock()
		first, finished := q.steps.First(), q.finished
		if first != nil {
			q.steps.Remove(first)
		}
		q.mu.Unlock()
		switch {
		case first != nil:
			return first.Value
		case finished:
			return nil
		}
		<-q.wake
	}
}

func (q *relay) take(s *step) {
	err := ErrReplyOver // if the writer panics
	defer func() {
		if err != nil {
			q.fail(err)
		}
		q.mu.Lock()
		q.queued -= s.size
		q.mu.Unlock()
		if s.done != nil {
			s.done(err)
		}
	}()
	err = q.perform(s)
}

func (q *relay) perform(s *step) error {
	q.mu.Lock()
	err := q.err
	q.mu.Unlock()
	switch {
	case err != nil:
		return err
	case s.call != nil:
		return s.call()
	case s.done != nil:
		module.WithBuffer(func(buffer []byte) { err = q.writeLent(s, buffer) })
	case len(s.data) > 0:
		_, err = q.writer.Write(s.data)
	}
	if err == nil && s.flush {
		err = q.controller.Flush()
	}
	if errors.Is(err, http.ErrNotSupported) { // from a wrapper that only seemed able to flush
		return nil
	}
	return err
}

// writeLent copies a piece at a time, since a task that is unwound takes its bytes back.
func (q *relay) writeLent(s *step, buffer []byte) error {
	for {
		q.mu.Lock()
		n, err := copy(buffer, s.data), q.err
		s.data = s.data[n:]
		q.mu.Unlock()
		if n == 0 || err != nil {
			return err
		}
		if _, err := q.writer.Write(buffer[:n]); err != nil {
			return err
		}
	}
}

// leave ends the use of the server's writer and body, even after a panic of theirs.
func (q *relay) leave() {
	q.controlling.Lock()
	q.returned = true
	q.controlling.Unlock()
	q.body.left.Store(true)
	q.fail(ErrReplyOver)

	q.mu.Lock()
	defer q.mu.Unlock()
	for first := q.steps.First(); first != nil; first = q.steps.First() {
		q.steps.Remove(first)
		if done := first.Value.done; done != nil {
			done(q.err)
		}
	}
	if q.hijacked != nil {
		_ = q.hijacked.Close()
		q.hijacked = nil
	}
}

// setHeader passes on only what the handler has changed, since the writer may be middleware's,
// and have made changes of its own.
func (q *relay) setHeader(header http.Header) {
	own := q.writer.Header()
	for name := range q.header {
		if _, kept := header[name]; !kept {
			delete(own, name)
		}
	}
	for name, values := range header {
		if before, had := q.header[name]; !had || !slices.Equal(before, values) {
			own[name] = values
		}
	}
	q.header = header
}

// allowReading precedes a head. Before it sends one, an HTTP/1 server would wait for the rest
// of the request's body and discard it, which the handler may still want.
func (q *relay) allowReading() {
	q.mu.Lock()
	wanted := !q.finished || q.body.reading.Load()
	q.mu.Unlock()
	if q.isHTTP1 && wanted && !q.body.ended.Load() && q.controller.EnableFullDuplex() == nil {
		// If some is then left unread, package http's server trips over the next request.
		q.writer.Header().Set("Connection", "close")
	}
}

// relayedBody is the server's body of the request, as goroutines read it for the loop.
type relayedBody struct {
	source               io.Reader
	reading, ended, left atomic.Bool
}

func (b *relayedBody) Read(p []byte) (int, error) {
	b.reading.Store(true)
	defer b.reading.Store(false)
	if b.left.Load() {
		return 0, http.ErrBodyReadAfterClose
	}
	n, err := b.source.Read(p)
	b.ended.Store(err == io.EOF)
	return n, err
}

// Close leaves the body to the server, whose own would wait for the client.
func (*relayedBody) Close() error { return nil }

package uvhttp

import (
	"bytes"
	"cmp"
	"net"
	"net/http"
	"time"

	"github.com/go-libuv/libuv/uv"
)

// What a relay passes on besides the body.

func (q *relay) inform(status int, header http.Header) {
	size := 0
	for name, values := range header {
		for _, value := range values {
			size += len(name) + len(value)
		}
	}
	_ = q.add(&step{size: size, call: func() error { // as in package http, a later write finds the error
		q.setHeader(header)
		q.writer.WriteHeader(status)
		return nil
	}})
	q.hurry()
}

// begin leaves a status that is not explicit to the first write, which a writer may sniff.
func (q *relay) begin(status int, header http.Header, explicit bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.push(&step{call: func() error {
		q.setHeader(header)
		q.allowReading()
		if explicit {
			q.writer.WriteHeader(status)
		}
		return nil
	}})
}

// finish takes the headers as the handler left them, which may have trailers.
func (q *relay) finish(header http.Header, failure error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if failure == nil {
		q.push(&step{call: func() error {
			q.setHeader(header)
			q.allowReading()
			return nil
		}})
	}
	q.finished, q.failure = true, failure
	q.hurry()
}

func (q *relay) hijack(t *uv.Task) (conn net.Conn, early []byte, err error) {
	var refusal error // after which the reply can go on
	err = q.await(t, &step{call: func() error {
		conn, buffered, err := q.controller.Hijack()
		refusal = err
		if err == nil {
			held, _ := buffered.Peek(buffered.Reader.Buffered())
			early = bytes.Clone(held)
			q.mu.Lock()
			defer q.mu.Unlock()
			q.hijacked = conn
		}
		return nil
	}})
	if err != nil {
		return nil, nil, err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	conn, q.hijacked = q.hijacked, nil
	if conn == nil {
		return nil, nil, cmp.Or(refusal, ErrReplyOver)
	}
	return conn, early, nil
}

// control calls fn at once, as it may be meant to interrupt a step.
func (q *relay) control(fn func(*http.ResponseController) error) error {
	q.controlling.Lock()
	defer q.controlling.Unlock()
	if q.returned {
		return ErrReplyOver
	}
	return fn(q.controller)
}

func (q *relay) setWriteDeadline(deadline time.Time) error {
	return q.control(func(c *http.ResponseController) error {
		if err := c.SetWriteDeadline(deadline); err != nil {
			return err
		}
		q.mu.Lock()
		defer q.mu.Unlock()
		q.deadline = deadline
		return nil
	})
}

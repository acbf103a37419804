package uvhttp

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/go-libuv/libuv/internal/offloop"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// nopCloser is the type that [http.NewRequest] gives a body of bytes or a string, and
// also any other [io.WriterTo].
var nopCloser = reflect.TypeOf(io.NopCloser(new(bytes.Reader)))

// sizeInMemory reports whether a request's body is known never to block.
func sizeInMemory(body io.ReadCloser) (size int, ok bool) {
	if !hasBody(body) {
		return 0, true
	}
	wrapper := reflect.ValueOf(body)
	if wrapper.Type() != nopCloser || !wrapper.Field(0).CanInterface() {
		return 0, false
	}
	switch inside := wrapper.Field(0).Interface().(type) {
	case *bytes.Reader:
		return inside.Len(), true
	case *bytes.Buffer:
		return inside.Len(), true
	case *strings.Reader:
		return inside.Len(), true
	}
	return 0, false
}

// A bodySource is a request's body as the upload's task reads it.
type bodySource struct {
	upload *upload
	body   io.ReadCloser // which suspends the task, if it has to wait
	output *bufio.Writer
	stream *uvio.Stream // under body, unless that is in memory
	unread int64        // of a length that was declared

	probed  *uv.Promise[[]byte] // the first read, if it began before the head was written
	allowed *uv.Promise[bool]   // nil unless it has yet to wait for 100 Continue

	reading, unwanted bool
	err               error // the body's own
}

// newBodySource takes the place of r's body.
func newBodySource(u *upload, r *http.Request, inMemory, expects bool) *bodySource {
	l := u.call.transport.loop
	s := &bodySource{upload: u, body: r.Body, unread: -1}
	if r.ContentLength > 0 && len(r.TransferEncoding) == 0 {
		s.unread = r.ContentLength
	}
	if !inMemory {
		s.stream = offloop.NewReader(l, &selfClosing{r.Body, sync.OnceValue(r.Body.Close)})
		s.body = s.stream.Reader()
	}
	if expects {
		var verdict uv.Resolver[bool]
		s.allowed, verdict = uv.WithResolvers[bool](l)
		u.verdict = verdict.Resolve
	}
	r.Body = s
	return s
}

// selfClosing closes a body at its end, on the goroutine that has read it.
type selfClosing struct {
	body  io.Reader
	close func() error
}

func (c *selfClosing) Read(p []byte) (int, error) {
	n, err := c.body.Read(p)
	if err == io.EOF {
		if err := c.close(); err != nil {
			return n, err
		}
	}
	return n, err
}

func (c *selfClosing) Close() error { return c.close() }

// needsProbe reports whether package http would read from r's body to learn whether it is
// empty, since servers are confused when a GET is chunked for nothing. That would block the
// thread, so [frameProbed] has to settle the matter first.
func needsProbe(r *http.Request) bool {
	switch r.Method {
	case "", http.MethodGet, http.MethodHead, http.MethodDelete, http.MethodOptions, "PROPFIND", "SEARCH":
		return hasBody(r.Body) && r.ContentLength <= 0 && len(r.TransferEncoding) == 0
	}
	return false
}

func frameProbed(r *http.Request, empty bool) {
	if empty {
		r.Body, r.ContentLength = nil, 0
	} else {
		r.TransferEncoding = []string{"chunked"}
	}
}

// probeTime is how long a head waits to learn whether the body is empty, as in net/http.
const probeTime = 200 * time.Millisecond

func (s *bodySource) probe(t *uv.Task) (empty bool) {
	ended := false
	s.probed = uv.Async(t.Loop(), func(*uv.Task) ([]byte, error) {
		first := make([]byte, 1)
		_, err := io.ReadFull(s.body, first)
		ended = err == io.EOF
		return first, err
	})
	awaitWithin(t, s.probed, probeTime)
	return ended
}

var errBodyUnwanted = errors.New("uvhttp: the request's body is no longer wanted")

// Read sends what is written so far before it waits for more.
func (s *bodySource) Read(p []byte) (n int, err error) {
	if s.allowed != nil || s.stream != nil && !s.stream.CanRead() {
		if err := s.output.Flush(); err != nil {
			return 0, err
		}
		s.upload.sentAll = s.unread == 0
	}
	t := s.upload.call.transport.loop.CurrentTask()
	if s.allowed != nil && !s.awaitContinue(t) {
		s.unwanted = true
	}
	if s.unwanted {
		return 0, errBodyUnwanted
	}
	s.reading = true
	n, err = s.read(t, p)
	s.reading = false
	s.unread -= int64(n)
	if err != io.EOF { //nolint:errorlint // as in package io
		s.err = err
	}
	return n, err
}

func (s *bodySource) read(t *uv.Task, p []byte) (int, error) {
	if s.probed == nil {
		return s.body.Read(p)
	}
	first, err := s.probed.Await(t)
	s.probed = nil
	return copy(p, first), err
}

func (s *bodySource) awaitContinue(t *uv.Task) (send bool) {
	x, allowed := s.upload.call, s.allowed
	s.allowed = nil
	if x.trace.Wait100Continue != nil {
		x.trace.Wait100Continue()
	}
	awaitWithin(t, allowed, x.transport.ExpectContinueTimeout)
	s.upload.decide(true)
	send, _ = allowed.Await(t)
	return send
}

// Close may be repeated. An error of the body's has come from Read.
func (s *bodySource) Close() error {
	_ = s.body.Close()
	return nil
}

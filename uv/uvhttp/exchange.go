package uvhttp

import (
	"errors"
	"net/http"

	"golang.org/x/net/http/httpguts"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/uv"
)

// exchange answers one request.
func (s *session) exchange(t *uv.Task) outcome {
	c := s.conn
	r, refused := s.readRequest()
	if refused != nil {
		refused.writeTo(&s.out)
		return finishedWithInput
	}
	w := newReply(t, s, r)
	defer w.end()
	handler := c.server.handler
	switch expect := r.Header["Expect"]; {
	case len(expect) > 0 && httpguts.HeaderValuesContainsToken(expect[:1], "100-continue"):
		if w.body != nil && r.ProtoMinor > 0 {
			w.body.expected, w.owesContinue = true, true
		}
	case len(expect) > 0 && expect[0] != "":
		handler = failExpectation
	case r.Method == http.MethodOptions && r.RequestURI == "*":
		handler = func(*uv.Task, http.ResponseWriter, *http.Request) {}
	}
	s.flushSoon()
	if !c.handle(t, handler, w, r) || c.hijacked {
		return aborted
	}
	result := w.finish(t)
	if s.flushIfFull(t) != nil {
		return aborted
	}
	return result
}

func failExpectation(_ *uv.Task, w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Connection", "close")
	w.WriteHeader(http.StatusExpectationFailed)
}

// handle reports whether the handler returned.
func (c *conn) handle(t *uv.Task, handler Handler, w *reply, r *http.Request) (returned bool) {
	*r = *r.WithContext((*requestContext)(w)) // in place, as the body will put its trailers there
	c.current = w
	if c.hungUp {
		w.endContext()
	}
	var failure *uv.PanicError
	method := r.Method
	defer func() {
		c.current = nil
		if !c.upgraded {
			c.onShutdown.Clear()
		}
		w.endContext()
		if r.MultipartForm != nil {
			_ = r.MultipartForm.RemoveAll()
		}
		if failure != nil && !errors.Is(failure, http.ErrAbortHandler) && !c.server.loop.Stopped() {
			c.server.log().Error("uvhttp: a handler panicked", "client", c.remote, "method", method, "error", failure)
		}
	}()
	core.TryInto(&failure, func() { handler(t, w, r) })
	return failure == nil
}

package uvhttp

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"time"

	"github.com/go-libuv/libuv/uv"
)

// A call is one attempt to send a request and read its response. It keeps no reference to
// the response, so that the collector can tell when nobody wants that.
type call struct {
	transport *Transport
	route     route
	request   *http.Request
	ctx       context.Context
	trace     *httptrace.ClientTrace // never nil
	hooks     *offLoopHooks          // nil unless another goroutine has given a trace
	upload    upload

	conn      *clientConn // nil before it has one, and once it is over
	undo      []func()    // what must not outlast it
	failure   error       // why we gave it up
	keepAlive time.Duration

	reused, answered, repeatable bool
}

// newCall runs where the caller of RoundTrip does.
func newCall(tr *Transport, to route, r *http.Request, body io.ReadCloser) *call {
	x := &call{transport: tr, route: to, request: r, ctx: r.Context()}
	x.upload.call, x.upload.body = x, body
	if !tr.loop.IsCurrent() && httptrace.ContextClientTrace(x.ctx) != nil {
		x.hooks = &offLoopHooks{loop: tr.loop, ctx: x.ctx}
		x.ctx = moveTrace(x.ctx, x.hooks.run)
	}
	x.trace = cmp.Or(httptrace.ContextClientTrace(x.ctx), noTrace)
	return x
}

func (x *call) roundTrip(t *uv.Task) (response *http.Response, err error) {
	defer func() {
		if response == nil { // also after a hook's panic
			x.fail(err)
		}
	}()
	x.heedCancelChannel()
	if err := x.connect(t); err != nil {
		return nil, err
	}
	c := x.conn
	x.upload.start(c)
	head, err := x.readHead(c)
	if err == nil && x.failure == nil {
		x.accept(t, c, head)
	}
	if err != nil || x.failure != nil {
		x.repeatable = x.canRepeat()
		return nil, cmp.Or(x.failure, err)
	}
	return head, nil
}

var errCanceled = fmt.Errorf("uvhttp: the request's Cancel channel was closed: %w", context.Canceled)

// heedCancelChannel serves the callers that are older than contexts.
func (x *call) heedCancelChannel() {
	canceled := x.request.Cancel //nolint:staticcheck // net/http's transport still heeds it
	if canceled == nil {
		return
	}
	ctx, cancel := context.WithCancelCause(x.ctx)
	x.ctx, x.undo = ctx, append(x.undo, func() { cancel(nil) })
	select {
	case <-canceled:
		cancel(errCanceled)
	default:
		go func() {
			select {
			case <-canceled:
				cancel(errCanceled)
			case <-ctx.Done():
			case <-x.transport.loop.Context().Done():
			}
		}()
	}
}

func (x *call) connect(t *uv.Task) error {
	tr := x.transport
	if x.ctx.Err() != nil {
		return context.Cause(x.ctx)
	}
	if x.trace.GetConn != nil {
		x.trace.GetConn(x.route.firstHop())
	}
	c := tr.pool().take(t, x.route.destination)
	x.reused = c != nil
	if !x.reused {
		var err error
		x.hooks.awaitAfter(t, func() { c, err = tr.newConn(x.ctx, t, x.route) })
		if err != nil {
			return err
		}
	}
	x.conn, c.call = c, x
	if x.trace.GotConn != nil {
		info := httptrace.GotConnInfo{Conn: c.socket.Conn(), Reused: x.reused, WasIdle: x.reused}
		if x.reused {
			info.IdleTime = time.Since(c.since)
		}
		x.trace.GotConn(info)
	}
	x.undo = append(x.undo, tr.loop.OnDone(x.ctx, x.fail))
	return context.Cause(x.ctx)
}

// canRepeat reports whether a failure looks like a server's closing of an idle connection,
// and a second request could do no harm.
func (x *call) canRepeat() bool {
	r := x.request
	if !x.reused || x.answered || x.failure != nil || hasBody(r.Body) && r.GetBody == nil {
		return false
	}
	switch r.Method {
	case "", http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		return true
	}
	return !x.upload.wroteAny || r.Header["Idempotency-Key"] != nil || r.Header["X-Idempotency-Key"] != nil
}

// end returns the connection, unless the call was over already.
func (x *call) end() *clientConn {
	for _, undo := range x.undo {
		undo()
	}
	c := x.conn
	x.conn, x.undo = nil, nil
	if c != nil {
		c.call = nil
		x.upload.abandon()
	}
	return c
}

func (x *call) fail(err error) {
	if c := x.end(); c != nil {
		x.failure = err
		c.close(err)
	}
}

// finish follows the end of the response. t is nil if the caller cannot wait.
func (x *call) finish(t *uv.Task) {
	if x.keepAlive > 0 && t != nil {
		x.upload.awaitEnd(t)
	}
	c := x.end()
	if c == nil {
		return
	}
	clean := x.upload.sentAll && c.socket.Buffered()+c.reader.Buffered()+c.rest.Len() == 0 && !c.socket.CanRead()
	if !clean || x.keepAlive <= 0 {
		c.close(nil)
		return
	}
	err := c.pool.put(c, x.keepAlive)
	if err != nil {
		c.close(nil)
	}
	if x.trace.PutIdleConn != nil {
		x.trace.PutIdleConn(err)
	}
}

package uvhttp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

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

var errNoAnswer = fmt.Errorf("uvhttp: the server closed the connection without a response: %w", io.ErrUnexpectedEOF)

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
	if x.ctx.Done() != nil {
		x.undo = append(x.undo, tr.loop.OnDone(x.ctx, x.fail))
	}
	return context.Cause(x.ctx)
}

func isInterim(response *http.Response) bool {
	return response.StatusCode/100 == 1 && response.StatusCode != http.StatusSwitchingProtocols
}

// readHead returns the final response. Interim ones count towards its limit, unless a hook
// takes them.
func (x *call) readHead(c *clientConn) (*http.Response, error) {
	limit := x.transport.MaxHeaderBytes
	c.head.begin(c.reader, limit)
	if _, err := c.reader.Peek(1); errors.Is(err, io.EOF) {
		return nil, errNoAnswer
	} else if err != nil {
		return nil, err
	}
	x.answered = true
	if x.trace.GotFirstResponseByte != nil {
		x.trace.GotFirstResponseByte()
	}
	response, err := http.ReadResponse(c.reader, x.request)
	for err == nil && isInterim(response) {
		if response.StatusCode == http.StatusContinue {
			x.upload.gotContinue()
		}
		if x.trace.Got1xxResponse != nil {
			if err := x.trace.Got1xxResponse(response.StatusCode, textproto.MIMEHeader(response.Header)); err != nil {
				return nil, err
			}
			c.head.begin(c.reader, limit)
		}
		response, err = http.ReadResponse(c.reader, x.request)
	}
	if cut := c.head.end(c.reader); cut != nil && !errors.Is(cut, io.EOF) {
		return nil, cut
	}
	return response, err
}

// accept gives a response its body.
func (x *call) accept(t *uv.Task, c *clientConn, response *http.Response) {
	response.TLS = c.tls
	closes := response.Close || x.request.Close || httpguts.HeaderValuesContainsToken(x.request.Header["Connection"], "close")
	if !closes && response.StatusCode >= http.StatusOK {
		x.keepAlive = min(x.transport.IdleTimeout, keepAliveHint(response.Header))
	}
	x.upload.decide(!closes)
	switch {
	case response.StatusCode == http.StatusSwitchingProtocols:
		x.upload.awaitEnd(t)
		if x.end() != nil {
			response.Body = c.switchProtocols()
		}
	case response.Body == http.NoBody:
		x.finish(t)
	default:
		response.Body = newResponseBody(t, x, response)
	}
}

// keepAliveHint is how long the server will keep the connection, less a margin.
func keepAliveHint(header http.Header) time.Duration {
	if _, rest, found := strings.Cut(first(header["Keep-Alive"]), "timeout="); found {
		text, _, _ := strings.Cut(rest, ",")
		if seconds, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31); err == nil {
			return time.Duration(seconds)*time.Second - time.Second
		}
	}
	return math.MaxInt64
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

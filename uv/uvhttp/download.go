package uvhttp

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// responseBody is the body that a client reads.
type responseBody struct {
	call      *call
	loop      *uv.Loop
	lock      *uv.Mutex
	closed    atomic.Bool
	abandoned runtime.Cleanup

	wire io.Reader // package http's body, or nil once that is over
	held []byte    // all of a body that came with its head
	err  error     // what follows those

	gzipped   bool
	gunzip    *gzip.Reader
	gunzipErr error
}

func newResponseBody(t *uv.Task, x *call, response *http.Response) *responseBody {
	l, c := x.transport.loop, x.conn
	b := &responseBody{call: x, loop: l, lock: uv.NewMutex(l), wire: response.Body}
	if size := response.ContentLength; size > 0 && size <= int64(c.reader.Buffered()) && x.upload.sentAll {
		b.wire, b.held, b.err = nil, make([]byte, size), io.EOF
		_, _ = c.reader.Read(b.held) // it has that much
		x.finish(t)
	} else {
		b.abandoned = runtime.AddCleanup(b, (*call).abandon, x)
		x.undo = append(x.undo, c.socket.OnHangUp(x.serverHungUp))
	}
	b.gzipped = x.upload.wantsGzip && strings.EqualFold(first(response.Header["Content-Encoding"]), "gzip")
	if b.gzipped {
		delete(response.Header, "Content-Encoding")
		delete(response.Header, "Content-Length")
		response.ContentLength, response.Uncompressed = -1, true
	}
	return b
}

var errAbandoned = errors.New("uvhttp: the response's body was dropped without Close")

// abandon is called by the collector.
func (x *call) abandon() { _ = x.transport.loop.Post(func() { x.fail(errAbandoned) }) }

// serverHungUp lets a task that is reading go first.
func (x *call) serverHungUp() {
	x.transport.loop.SetImmediate(func() {
		c := x.conn
		if c == nil || !x.upload.sentAll {
			return
		}
		c.takeRest()
		if !c.socket.Closed() && c.rest.Len() <= uvio.HighWaterMark { // the system has the end
			x.undo = append(x.undo, c.socket.OnHangUp(x.serverHungUp))
		}
	})
}

func (b *responseBody) Read(p []byte) (int, error) {
	return readInTurn(b.loop, b.lock, func() (int, error) {
		switch {
		case b.closed.Load():
			return 0, http.ErrBodyReadAfterClose
		case b.gzipped:
			return b.readGzipped(p)
		}
		return (*rawBody)(b).Read(p)
	})
}

func (b *responseBody) readGzipped(p []byte) (n int, err error) {
	if b.gunzip == nil && b.gunzipErr == nil {
		b.gunzip, b.gunzipErr = gzip.NewReader((*rawBody)(b))
	}
	if b.gunzipErr == nil {
		n, b.gunzipErr = b.gunzip.Read(p)
	}
	if b.gunzipErr != nil {
		b.fail(b.gunzipErr) // which leaves the connection alone if all was read
	}
	return n, b.gunzipErr
}

// rawBody is the body as it was sent.
type rawBody responseBody

func (r *rawBody) Read(p []byte) (n int, err error) {
	b := (*responseBody)(r)
	if ctx := b.call.request.Context(); ctx.Err() != nil && (b.wire != nil || len(b.held) > 0) {
		b.fail(context.Cause(ctx))
	}
	if b.wire != nil && b.call.conn == nil {
		b.fail(b.call.failure)
	}
	if b.wire != nil {
		return b.readWire(p, b.loop.CurrentTask())
	}
	n = copy(p, b.held)
	b.held = b.held[n:]
	if len(b.held) > 0 {
		return n, nil
	}
	return n, b.err
}

// readWire takes the task that may wait for the upload to end, if there is one.
func (b *responseBody) readWire(p []byte, t *uv.Task) (int, error) {
	n, err := b.wire.Read(p)
	switch {
	case err == nil:
	case b.call.failure != nil || err != io.EOF: //nolint:errorlint // as in package io
		err = cmp.Or(b.call.failure, err)
		b.fail(err)
	default:
		b.wire, b.err = nil, err
		b.abandoned.Stop()
		b.call.conn.hurried = false
		b.call.finish(t)
	}
	return n, err
}

func (b *responseBody) fail(err error) {
	b.wire, b.held, b.err = nil, nil, err
	b.abandoned.Stop()
	b.call.fail(err)
}

// Close keeps the connection only if the rest of the body is at hand, as when a decoder
// has stopped just short of its end.
func (b *responseBody) Close() error {
	if !b.closed.Swap(true) {
		module.Anywhere(b.loop, b.close)
	}
	return nil
}

func (b *responseBody) close() {
	if c := b.call.conn; c != nil && b.lock.TryLock() {
		defer b.lock.Unlock()
		c.hurried = true
		for scratch := make([]byte, 4<<10); b.wire != nil; {
			_, _ = b.readWire(scratch, nil)
		}
	}
	b.fail(http.ErrBodyReadAfterClose)
}

package uvhttp

import (
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
)

// responseBody is the body that a client reads.
type responseBody struct {
	loop     *uv.Loop
	conn     *clientConn // nil once the body is over
	response *http.Response
	ctx      context.Context
	lock     *uv.Mutex
	closed   atomic.Bool

	raw     io.Reader
	rawErr  error
	gzipped bool
	gunzip  *gzip.Reader
}

func newResponseBody(c *clientConn, response *http.Response, wantsGzip bool) *responseBody {
	l := c.transport.loop
	b := &responseBody{loop: l, conn: c, response: response, ctx: response.Request.Context(), lock: uv.NewMutex(l), raw: response.Body}
	if b.gzipped = wantsGzip && strings.EqualFold(first(response.Header["Content-Encoding"]), "gzip"); b.gzipped {
		delete(response.Header, "Content-Encoding")
		delete(response.Header, "Content-Length")
		response.ContentLength, response.Uncompressed = -1, true
	}
	return b
}

func (b *responseBody) Read(p []byte) (int, error) {
	return readInTurn(b.loop, b.lock, func() (_ int, err error) {
		if b.closed.Load() {
			return 0, http.ErrBodyReadAfterClose
		}
		if b.gzipped && b.gunzip == nil {
			if b.gunzip, err = gzip.NewReader((*rawBody)(b)); err != nil {
				b.fail(err)
				return 0, err
			}
		}
		if b.gzipped {
			return b.gunzip.Read(p)
		}
		return (*rawBody)(b).Read(p)
	})
}

// rawBody is the body as it was sent.
type rawBody responseBody

func (r *rawBody) Read(p []byte) (n int, err error) {
	b := (*responseBody)(r)
	if b.conn != nil && b.ctx.Err() != nil {
		b.fail(context.Cause(b.ctx))
	}
	if b.conn == nil {
		return 0, b.rawErr
	}
	switch n, err = b.raw.Read(p); {
	case err == io.EOF && b.conn != nil:
		b.conn.hurried = false
		b.conn.recycle(b.response)
		b.conn, b.rawErr = nil, err
	case err != nil:
		b.fail(err)
	}
	return n, err
}

func (b *responseBody) fail(err error) {
	if b.conn != nil {
		b.conn.close(err)
	}
	b.conn, b.rawErr = nil, err
}

// Close keeps the connection only if the rest of the body is at hand, as when a decoder
// has stopped just short of its end.
func (b *responseBody) Close() error {
	if b.closed.Swap(true) {
		return nil
	}
	module.Anywhere(b.loop, func() {
		if b.conn != nil && b.lock.TryLock() {
			defer b.lock.Unlock()
			b.conn.hurried = true
			_, _ = io.Copy(io.Discard, (*rawBody)(b))
		}
		b.fail(http.ErrBodyReadAfterClose)
	})
	return nil
}

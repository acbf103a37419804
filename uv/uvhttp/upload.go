package uvhttp

import (
	"bufio"
	"context"
	"io"
	"maps"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// prepare returns the request as it is to be written.
func (tr *Transport) prepare(r *http.Request, body io.ReadCloser) (_ *http.Request, wantsGzip bool) {
	outgoing := *r
	outgoing.Body = body
	if hasBody(r) && r.ContentLength <= 0 { // or Write would block the thread to probe the body
		outgoing.ContentLength, outgoing.TransferEncoding = -1, []string{"chunked"}
	}
	if wantsGzip = !tr.DisableCompression && r.Method != http.MethodHead &&
		r.Header["Accept-Encoding"] == nil && r.Header["Range"] == nil; wantsGzip {
		outgoing.Header = http.Header{"Accept-Encoding": {"gzip"}}
		maps.Copy(outgoing.Header, r.Header)
	}
	return &outgoing, wantsGzip
}

// An upload is the writing of a request, beside the reading of its response: a server
// may answer before it has read all.
type upload struct {
	socket    *uvio.Blocking
	closeBody func() error // nil unless a goroutine reads it
	refused   bool         // the socket failed, and not the body
	complete  bool
}

// inMemory is the type that [http.NewRequest] gives a body of bytes or a string.
var inMemory = reflect.TypeOf(io.NopCloser(strings.NewReader("")))

var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, maxGathered) }}

func startUpload(c *clientConn, r *http.Request) *upload {
	u, l := &upload{socket: c.socket.Blocking()}, c.transport.loop
	end := func(err error) {
		// If the socket failed, a response may still wait to be read.
		if u.complete = err == nil; err != nil && !u.refused {
			c.close(err)
		}
	}
	if !hasBody(r) || r.GetBody != nil && reflect.TypeOf(r.Body) == inMemory {
		uv.Async(l, func(*uv.Task) (struct{}, error) {
			end(u.write(r))
			return struct{}{}, nil
		})
		return u
	}
	u.closeBody = sync.OnceValue(r.Body.Close)
	r.Body = closer{r.Body, u.closeBody}
	go func() {
		err := uv.ErrGoexit
		defer func() { _ = l.Post(func() { end(err) }) }()
		stop := context.AfterFunc(l.Context(), func() { _ = u.closeBody() })
		defer stop()
		if failure := core.Try(func() { err = u.write(r) }); failure != nil {
			err = failure
		}
	}()
	return u
}

func (u *upload) write(r *http.Request) error {
	w := writers.Get().(*bufio.Writer)
	w.Reset(u)
	defer writers.Put(w)
	defer w.Reset(nil)
	if err := r.Write(w); err != nil {
		return err
	}
	return w.Flush()
}

func (u *upload) Write(p []byte) (int, error) {
	n, err := u.socket.Write(p)
	u.refused = err != nil
	return n, err
}

// abandon wakes a goroutine that waits for more of a body that nobody wants.
func (u *upload) abandon() {
	if u != nil && u.closeBody != nil && !u.complete {
		go func(closeBody func() error) { _ = closeBody() }(u.closeBody)
	}
}

type closer struct {
	io.Reader
	close func() error
}

func (c closer) Close() error { return c.close() }

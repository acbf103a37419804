package uvhttp

import (
	"bufio"
	"io"
	"maps"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// An upload is the writing of a request. All but a small one goes on beside the reading of
// the response, since a server may answer before it has read all.
type upload struct {
	call *call
	conn *clientConn
	body io.ReadCloser

	source  *bodySource           // nil unless it has a task
	task    *uv.Promise[struct{}] // nil unless that is running
	verdict func(send bool)       // nil unless the body is held back for 100 Continue

	heldBySystem int // what the server had yet to take, at the last look

	begun     bool // so it will close the body
	wantsGzip bool
	wroteAny  bool
	sentAll   bool
	refused   bool // the socket failed, and not the body
}

// A requestWriter gathers the pieces of a request. It hides [bufio.Writer.ReadFrom], during
// which the body could not flush it.
type requestWriter struct{ buffer *bufio.Writer }

func (w requestWriter) Write(p []byte) (int, error)          { return w.buffer.Write(p) }
func (w requestWriter) WriteString(text string) (int, error) { return w.buffer.WriteString(text) }
func (w requestWriter) WriteByte(c byte) error               { return w.buffer.WriteByte(c) }

var requestBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, uvio.HighWaterMark) }}

func (u *upload) start(c *clientConn) {
	u.conn, u.begun = c, true
	r := u.prepare()
	size, inMemory := sizeInMemory(u.body)
	expects := hasBody(u.body) && u.call.transport.ExpectContinueTimeout > 0 &&
		httpguts.HeaderValuesContainsToken(r.Header["Expect"], "100-continue")
	if inMemory && size <= uvio.HighWaterMark && !expects {
		if needsProbe(r) {
			frameProbed(r, size == 0)
		}
		u.ended(u.write(r))
		c.justWrote = u.wroteAny
		return
	}
	u.source = newBodySource(u, r, inMemory, expects)
	u.task = c.socket.Loop().Async(func(t *uv.Task) error {
		defer u.source.Close()
		if needsProbe(r) {
			frameProbed(r, u.source.probe(t))
		}
		return u.write(r)
	})
	u.task.OnSettled(func(_ struct{}, err error) { u.ended(err) })
}

var onlyGzip = http.Header{"Accept-Encoding": {"gzip"}}

// prepare returns a copy of the request, as it is to be written.
func (u *upload) prepare() *http.Request {
	x := u.call
	r := x.request.WithContext(x.ctx)
	r.Body = u.body
	u.wantsGzip = !x.transport.DisableCompression && r.Method != http.MethodHead &&
		r.Header["Accept-Encoding"] == nil && r.Header["Range"] == nil
	switch forwarded := x.route.isForwarded(); {
	case u.wantsGzip && len(r.Header) == 0 && !forwarded:
		r.Header = onlyGzip
	case u.wantsGzip || forwarded:
		r.Header = http.Header{}
		maps.Copy(r.Header, x.request.Header)
		if u.wantsGzip {
			maps.Copy(r.Header, onlyGzip)
		}
		if forwarded {
			authorize(r.Header, x.route.proxy)
		}
	}
	return r
}

func (u *upload) write(r *http.Request) error {
	buffer := requestBuffers.Get().(*bufio.Writer)
	buffer.Reset(u)
	defer requestBuffers.Put(buffer)
	defer buffer.Reset(nil)
	if u.source != nil {
		u.source.output = buffer
	}
	write := r.Write
	if u.call.route.isForwarded() {
		write = r.WriteProxy
	}
	if err := write(requestWriter{buffer}); err != nil {
		return err
	}
	err := buffer.Flush()
	u.sentAll = err == nil
	return err
}

// Write puts bytes on the connection. It waits only in the upload's own task.
func (u *upload) Write(p []byte) (n int, err error) {
	switch {
	case u.call.conn == nil: // the connection may be somebody else's by now
		err = uvio.ErrClosed
	case u.source != nil:
		n, err = u.conn.socket.Blocking().Write(p)
	default:
		_, err = u.conn.socket.Send(p)
		if err == nil {
			n = len(p)
		}
	}
	u.wroteAny, u.refused = u.wroteAny || n > 0, err != nil
	return n, err
}

func (u *upload) ended(err error) {
	u.task = nil
	switch x := u.call; {
	case x.conn == nil:
	case err == nil || u.refused || u.source != nil && u.source.unwanted: // a response may still wait to be read
		if u.source != nil {
			u.heldBySystem = look.Unsent(x.conn.socket.Handle())
		}
		if x.conn.waiting {
			x.conn.restartStallTimeout()
		}
	case u.source != nil && u.source.err != nil:
		x.fail(u.source.err) // package http has wrapped it in a type that errors.Is cannot see through
	default:
		x.fail(err)
	}
}

// awaitsBody reports whether it is the caller who keeps the request waiting, and not the server.
func (u *upload) awaitsBody() bool { return u.source != nil && u.source.reading && !u.sentAll }

func (u *upload) gotContinue() {
	if u.verdict != nil && u.call.trace.Got100Continue != nil {
		u.call.trace.Got100Continue()
	}
	u.decide(true)
}

// decide lets a body that is held back go, or drops it.
func (u *upload) decide(send bool) {
	if verdict := u.verdict; verdict != nil {
		u.verdict = nil
		verdict(send)
	}
}

// uploadGrace is how long an upload may outlast its response, as in net/http.
const uploadGrace = 50 * time.Millisecond

// awaitEnd gives an upload that is nearly over the time to end.
func (u *upload) awaitEnd(t *uv.Task) {
	if u.task != nil {
		awaitWithin(t, u.task, uploadGrace)
	}
}

// awaitWithin waits until p is settled, or d is over and the loop has polled.
func awaitWithin[T any](t *uv.Task, p *uv.Promise[T], d time.Duration) {
	over, r := uv.WithResolvers[struct{}](t.Loop())
	p.OnSettled(func(T, error) { r.Resolve(struct{}{}) })
	defer look.After(t.Loop(), d, func() { r.Resolve(struct{}{}) }).Stop()
	_, _ = over.Await(t) // it fails only as the loop ends
}

// abandon wakes a task that waits for a body that nobody wants.
func (u *upload) abandon() {
	u.decide(false)
	if u.source != nil {
		u.source.unwanted = true
		_ = u.source.Close()
	}
}

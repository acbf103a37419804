package uvhttp

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"unsafe"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// ErrReplyOver refuses the use of a writer whose handler has returned.
var ErrReplyOver = errors.New("uvhttp: the handler has returned, so its reply is over")

// A reply is an [http.ResponseWriter]. Small writes stay in it, on whatever goroutine
// makes them; only the loop frames them and puts them on the connection.
type reply struct {
	loop    *uv.Loop
	session *session
	header  http.Header
	body    *requestBody // nil if the request has none
	ctx     requestContext

	// From the request, which the handler may change.
	method          string
	is10, wantsMore bool

	// mu guards these, and is never held across an await.
	mu           sync.Mutex
	refusal      error
	*draft       // the session's, which only the loop may touch after a refusal
	owesContinue bool

	// The loop's own.
	turn            *uv.Mutex // of whoever is sending
	chunked, closes bool
}

// A draft is what a handler has written so far.
type draft struct {
	head      replyHead
	held      buffer
	written   int64
	committed bool // the head is on its way
}

func newReply(s *session, r *http.Request) *reply {
	l := s.conn.server.loop
	s.draft.head.status, s.draft.held, s.draft.written, s.draft.committed = 0, s.draft.held[:0], 0, false
	w := &reply{
		loop: l, session: s, header: http.Header{}, draft: &s.draft,
		method: r.Method, is10: r.ProtoMinor == 0, wantsMore: !r.Close,
	}
	if r.Body != http.NoBody {
		w.body = &requestBody{reply: w, source: r.Body, lock: uv.NewMutex(l), unread: r.ContentLength}
		r.Body = w.body
	}
	return w
}

func (w *reply) Header() http.Header { return w.header }

func (w *reply) WriteHeader(status int) {
	if status < 100 || status > 999 {
		panic(fmt.Sprintf("uvhttp: invalid status code %d", status))
	}
	if status < http.StatusOK && status != http.StatusSwitchingProtocols {
		w.inform(status)
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.refusal == nil && w.head.status != 0 {
		w.session.conn.server.log().Warn("uvhttp: WriteHeader was called after the status was set", "ignored", status)
	}
	w.setStatus(status)
}

// setStatus fixes the head, unless it is fixed. The caller holds mu.
func (w *reply) setStatus(status int) {
	if w.refusal == nil && w.head.status == 0 {
		w.owesContinue = false
		w.head.fix(status, w.header)
	}
}

// A body of up to heldFirst bytes gets a Content-Length, as in net/http. After that,
// small writes are gathered into chunks.
const heldFirst, heldLater = 2 << 10, 16 << 10

func (w *reply) Write(p []byte) (int, error) {
	held, err := w.hold(p)
	if !held && err == nil {
		err = w.inTurn(func(t *uv.Task) error { return w.send(t, p) })
	}
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

func (w *reply) WriteString(text string) (int, error) {
	return w.Write(unsafe.Slice(unsafe.StringData(text), len(text))) // which only reads it
}

// hold counts p, and keeps it if it is small.
func (w *reply) hold(p []byte) (held bool, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.setStatus(http.StatusOK)
	if w.refusal != nil || len(p) == 0 {
		return true, w.refusal
	}
	if !w.head.allowsBody() {
		return false, http.ErrBodyNotAllowed
	}
	if w.written += int64(len(p)); w.head.length >= 0 && w.written > w.head.length {
		return false, http.ErrContentLength
	}
	if size := len(w.held) + len(p); size > heldLater || size > heldFirst && !w.committed {
		return false, nil
	}
	w.held = append(w.held, p...)
	return true, nil
}

// inTurn runs send on the loop, once no other is under way. t is nil in a plain callback.
func (w *reply) inTurn(send func(t *uv.Task) error) error {
	_, err := module.Blocking(w.loop, func(t *uv.Task) (none struct{}, _ error) {
		if err := w.takeTurn(t); err != nil {
			return none, err
		}
		defer w.turn.Unlock()
		if w.refusal != nil { // only the loop writes it
			return none, w.refusal
		}
		return none, send(t)
	})
	return err
}

// maxQueued is how far behind a client may fall when the writer cannot wait for it.
const maxQueued = 1 << 20

func (w *reply) takeTurn(t *uv.Task) error {
	if w.turn == nil {
		w.turn = uv.NewMutex(w.loop)
	}
	switch {
	case w.refusal != nil:
		return w.refusal
	case t != nil:
		return w.turn.Lock(t)
	case w.session.conn.socket.Buffered() <= maxQueued && w.turn.TryLock():
		return nil
	}
	err := core.Refuse("uvhttp: writing to a client that has fallen behind", uvio.ErrWouldWait)
	w.session.conn.socket.CloseWithError(err) // or the reply would have a hole
	return err
}

// copied is the largest write that is gathered with others. More would cost more to copy
// than to send apart.
const copied = 32 << 10

// send puts what is held on the connection, and then p.
func (w *reply) send(t *uv.Task, p []byte) error {
	s := w.session
	w.frame(p, false)
	switch {
	case w.method == http.MethodHead:
	case len(p) <= copied:
		s.out = append(s.out, p...)
		w.endChunk(len(p))
	default:
		err := s.flush(t, p)
		if w.endChunk(len(p)); err != nil {
			return err
		}
	}
	s.flushSoon()
	return s.flushIfFull(t)
}

// frame moves the head and what is held to the output, and begins a chunk for next.
func (w *reply) frame(next []byte, last bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	out := &w.session.out
	if !w.committed {
		w.setStatus(http.StatusOK)
		w.committed = true
		w.commit(out, next, last)
	}
	if w.method != http.MethodHead {
		w.beginChunk(len(w.held))
		*out = append(*out, w.held...)
		w.endChunk(len(w.held))
		w.beginChunk(len(next))
	}
	w.held = w.held[:0]
}

func (w *reply) beginChunk(size int) {
	if out := &w.session.out; w.chunked && size > 0 {
		*out = append(strconv.AppendInt(*out, int64(size), 16), crlf...)
	}
}

func (w *reply) endChunk(size int) {
	if out := &w.session.out; w.chunked && size > 0 {
		*out = append(*out, crlf...)
	}
}

// finish completes the reply once the handler has returned.
func (w *reply) finish(t *uv.Task) outcome {
	w.mu.Lock()
	w.setStatus(http.StatusOK)
	w.refusal = ErrReplyOver
	w.mu.Unlock()
	if w.turn != nil && w.turn.Lock(t) == nil { // wait for a stray writer
		w.turn.Unlock()
	}
	s, sent := w.session, w.committed
	if !sent && w.couldStay() {
		w.body.discard(t) // first, so that the head can say whether the connection stays
	}
	if w.frame(nil, true); w.chunked {
		w.head.appendTrailers(&s.out, w.header)
	}
	if sent && !w.closes {
		w.body.discard(t)
	}
	wrongLength := w.head.length >= 0 && w.head.length != w.written && w.head.allowsBody() && w.method != http.MethodHead
	switch {
	case !w.wantsMore && w.body.isRead():
		return finished
	case w.closes || wrongLength || !w.body.isRead() || s.conn.socket.Closed():
		return finishedWithInput
	}
	return reusable
}

// end refuses further use, however the handler ended.
func (w *reply) end() {
	if w.body != nil {
		w.body.closed.Store(true)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.refusal = cmp.Or(w.refusal, ErrReplyOver)
}

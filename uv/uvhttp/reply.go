package uvhttp

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"unsafe"

	"github.com/go-libuv/libuv/uv"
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

	// mu guards these, and is never held across an await.
	mu           sync.Mutex
	refusal      error
	*draft       // the session's, which only the loop may touch after a refusal
	owesContinue bool

	// From the request, which the handler may change.
	isHead, is10, wantsMore bool

	// The loop's own.
	chunked, closes bool
	turn            *uv.Mutex // of whoever is sending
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
		isHead: r.Method == http.MethodHead, is10: r.ProtoMinor == 0, wantsMore: !r.Close,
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
	wrongLength := w.head.length >= 0 && w.head.length != w.written && w.head.allowsBody() && !w.isHead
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
	if w.refusal == nil { // only the loop writes it
		w.mu.Lock()
		defer w.mu.Unlock()
		w.refusal = ErrReplyOver
	}
}

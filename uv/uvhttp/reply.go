package uvhttp

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
)

// ErrReplyOver refuses the use of a writer whose handler has returned.
var ErrReplyOver = errors.New("uvhttp: the handler has returned, so its reply is over")

// A reply is an [http.ResponseWriter]. What is written takes this way to the client:
//
//  1. A small write stays in held, on whatever goroutine makes it.
//  2. A larger one, a flush or the handler's return has the loop frame the head, held and that
//     write into the session's output, which gathers the replies to pipelined requests.
//  3. The output goes to the socket when it is full or flushed, or when the task waits. Once the
//     session is over, it goes through the loop's outbox instead.
//  4. The socket queues what the system does not take. A very large write goes straight there.
//
// Nothing waits until its bytes have their place, so writers need take no turns.
type reply struct {
	replyWriters
	conn    *conn
	session *session // another connection's, once the reply is over
	header  http.Header
	body    *requestBody // nil if the request has none

	// The request's context.
	watched      atomic.Pointer[cancelable]
	contextEnded atomic.Bool

	// From the request, which the handler may change.
	isHead, isGet, is10, wantsMore bool

	// mu guards these, and is never held across an await. Only the loop sets refusal, so it
	// reads that without.
	mu           sync.Mutex
	refusal      error // why it takes no more writes
	*draft             // the session's, which only the loop may touch after a refusal
	owesContinue bool

	// The loop's own.
	chunked, closes bool
	over            bool // the writes that came before the refusal have been framed
}

// A draft is what a handler has written so far.
type draft struct {
	head      replyHead
	held      buffer
	written   int64 // bytes of the body that Write has accepted
	framed    int64 // those that have reached the session's output
	committed bool  // so has the head
}

func newReply(t *uv.Task, s *session, r *http.Request) *reply {
	l, d := t.Loop(), &s.draft
	d.head.status, d.held, d.written, d.framed, d.committed = 0, d.held[:0], 0, 0, false
	w := &reply{
		replyWriters: replyWriters{loop: l, lineage: t.BeginLineage()}, conn: s.conn, session: s, header: http.Header{}, draft: d,
		isHead: r.Method == http.MethodHead, isGet: r.Method == http.MethodGet, is10: r.ProtoMinor == 0, wantsMore: !r.Close,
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
	late := w.refusal == nil && w.head.status != 0
	w.setStatus(status)
	w.mu.Unlock()
	if late {
		w.conn.server.log().Warn("uvhttp: WriteHeader was called after the status was set", "ignored", status)
	}
}

// setStatus is fixHead for a writer, which holds mu.
func (w *reply) setStatus(status int) {
	if w.refusal == nil {
		w.fixHead(status)
	}
}

// fixHead takes the status and the headers as they are now, unless it has done so before.
func (w *reply) fixHead(status int) {
	if w.head.status == 0 {
		w.owesContinue = false
		w.head.fix(status, w.header)
	}
}

// A body of up to heldFirst bytes gets a Content-Length, as in net/http. After that,
// small writes are gathered into chunks.
const heldFirst, heldLater = 2 << 10, 16 << 10

func (w *reply) Write(p []byte) (int, error) { return w.write(p, false) }

func (w *reply) write(p []byte, copying bool) (int, error) {
	held, err := w.hold(p)
	if !held && err == nil {
		err = w.pass(p, copying)
	}
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

// pass has the loop send p.
func (w *reply) pass(p []byte, copying bool) error {
	left, err := w.deliver(w, p, copying)
	if left { // and is lost if the handler has returned meanwhile
		w.mu.Lock()
		defer w.mu.Unlock()
		return w.refusal
	}
	return err
}

// ReadFrom is for [io.Copy], which waits for the client in any task.
func (w *reply) ReadFrom(r io.Reader) (int64, error) { return module.Copy(copier{w}, r) }

type copier struct{ reply *reply }

func (c copier) Write(p []byte) (int, error) { return c.reply.write(p, true) }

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
	w.written += int64(len(p))
	if w.head.length >= 0 && w.written > w.head.length {
		return false, http.ErrContentLength
	}
	if size := len(w.held) + len(p); size > heldLater || size > heldFirst && !w.committed || w.handedPending() {
		return false, nil
	}
	w.held = append(w.held, p...)
	return true, nil
}

// refuse ends the writing. What other goroutines have been told is written gets in first.
func (w *reply) refuse(why error) {
	if failure := w.conn.socket.Err(); failure != nil { // which a writer may not have heard of
		why = fmt.Errorf("%w; its connection had failed: %w", why, failure)
	}
	w.mu.Lock()
	w.refusal, w.owesContinue = why, false
	w.mu.Unlock()
	w.beginHanded()
	w.over = true
}

// finish completes the reply once the handler has returned.
func (w *reply) finish(t *uv.Task) outcome {
	w.refuse(ErrReplyOver)
	w.fixHead(http.StatusOK)
	s, sent := w.session, w.committed
	if !sent && w.couldStay() {
		w.body.discard(t) // first, so that the head can say whether the connection stays
	}
	w.frame(nil, true)
	if w.chunked {
		w.head.appendTrailers(&s.out, w.header)
	}
	if sent && !w.closes {
		w.body.discard(t)
	}
	wrongLength := w.head.length >= 0 && (w.head.length != w.written || w.head.length != w.framed) && w.head.allowsBody() && !w.isHead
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
	if !w.over {
		w.refuse(ErrReplyOver)
	}
}

package uvhttp

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/go-libuv/libuv/internal/fair"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// A bridgedReply is the [http.ResponseWriter] that a [Bridge] gives its handler. It turns
// each call into a step for its relay.
type bridgedReply struct {
	replyWriters
	relay    *relay
	header   http.Header
	ctx      context.Context
	cancel   context.CancelFunc
	shutdown context.Context
	isGet    bool

	// mu guards these. Only the loop sets refusal, so it reads that without.
	mu      sync.Mutex
	refusal error
	head    replyHead // of which it uses what Write has to check
	written int64

	// The loop's own.
	over      bool // the writes that came before the refusal are with the relay
	budget    fair.Budget
	socket    *uvnet.Socket // once it is hijacked
	upgraded  bool
	listeners []func() // which remove those of OnShutdown
}

func newBridgedReply(shutdown context.Context, l *uv.Loop, w http.ResponseWriter, r *http.Request) *bridgedReply {
	reply := &bridgedReply{header: w.Header().Clone(), shutdown: shutdown, isGet: r.Method == http.MethodGet}
	reply.loop = l
	reply.ctx, reply.cancel = l.WithCancel(r.Context())
	reply.relay = newRelay(w, r, reply.cancel)
	return reply
}

func (w *bridgedReply) Header() http.Header { return w.header }

func (w *bridgedReply) WriteHeader(status int) {
	if status < 100 || status > 999 {
		panic(fmt.Sprintf("uvhttp: invalid status code %d", status))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.refusal != nil:
	case w.head.status != 0:
		slog.Warn("uvhttp: WriteHeader was called after the status was set", "ignored", status)
	case status < http.StatusOK && status != http.StatusSwitchingProtocols:
		w.relay.inform(status, w.header.Clone())
	default:
		w.fixHead(status, true)
	}
}

// fixHead takes the headers as they are now, unless it has done so before. The caller holds mu.
func (w *bridgedReply) fixHead(status int, explicit bool) {
	if w.head.status != 0 || w.refusal != nil {
		return
	}
	w.head = replyHead{status: status, length: -1, contentType: w.header[contentType]}
	if length, err := strconv.ParseUint(first(w.header["Content-Length"]), 10, 63); err == nil {
		w.head.length = int64(length)
	}
	w.relay.begin(status, w.header.Clone(), explicit)
	if w.isGet && w.head.isEventStream() { // as in Server.Shutdown
		stop := context.AfterFunc(w.shutdown, func() {
			_ = w.relay.setWriteDeadline(time.Now().Add(shutdownGrace)) // if the server has deadlines
			w.cancel()
		})
		context.AfterFunc(w.ctx, func() { stop() })
	}
}

func (w *bridgedReply) Write(p []byte) (int, error) { return w.write(p, false) }

// ReadFrom is for [io.Copy], which waits for the client in any task.
func (w *bridgedReply) ReadFrom(r io.Reader) (int64, error) { return module.Copy(bridgedCopier{w}, r) }

type bridgedCopier struct{ reply *bridgedReply }

func (c bridgedCopier) Write(p []byte) (int, error) { return c.reply.write(p, true) }

func (w *bridgedReply) write(p []byte, copying bool) (int, error) {
	err := w.admit(len(p))
	if err == nil && len(p) > 0 {
		err = w.pass(p, copying)
	}
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

// admit refuses what package http would, which the relay could report only later.
func (w *bridgedReply) admit(size int) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fixHead(http.StatusOK, size == 0)
	if w.refusal != nil || size == 0 {
		return w.refusal
	}
	if !w.head.allowsBody() {
		return http.ErrBodyNotAllowed
	}
	if w.head.length >= 0 && w.written+int64(size) > w.head.length {
		return http.ErrContentLength
	}
	w.written += int64(size)
	return nil
}

func (w *bridgedReply) Flush() { _ = w.FlushError() }

func (w *bridgedReply) FlushError() error {
	if err := w.admit(0); err != nil {
		return err
	}
	if !w.relay.canFlush {
		return http.ErrNotSupported
	}
	return w.pass(nil, false)
}

func (w *bridgedReply) pass(p []byte, copying bool) error {
	left, err := w.deliver(w, p, copying)
	if left { // and is lost if the handler has returned meanwhile
		return w.admit(0)
	}
	return err
}

// send implements sender.
func (w *bridgedReply) send(t *uv.Task, p []byte) error {
	switch {
	case w.over:
		return w.refusal
	case t == nil:
		return w.relay.queue(p)
	case !w.relay.hasRoom(len(p)):
		return w.relay.await(t, &step{data: p, flush: len(p) == 0})
	}
	if err := w.relay.queue(p); err != nil {
		return err
	}
	w.budget.Spend(w.loop, fair.CostOfWriting(len(p)))
	return w.budget.Pause(t)
}

// refuse ends the writing. What other goroutines have been told is written gets in first.
func (w *bridgedReply) refuse(why error) {
	w.mu.Lock()
	w.refusal = why
	w.mu.Unlock()
	w.beginHanded()
	w.over = true
}

// finish follows the handler, which has returned unless there is a failure.
func (w *bridgedReply) finish(failure error) {
	w.refuse(ErrReplyOver)
	if !w.upgraded {
		w.removeListeners()
	}
	w.cancel()
	var header http.Header // which a goroutine of a handler that has not returned may be changing
	if failure == nil {
		header = w.header.Clone()
	}
	w.relay.finish(header, failure)
}

// refuseService takes the place of the handler when the loop has stopped.
func (w *bridgedReply) refuseService() {
	w.relay.begin(http.StatusServiceUnavailable, w.header, true)
	w.relay.finish(w.header, nil)
}

func (w *bridgedReply) abort() {
	if !w.over {
		w.relay.abort(http.ErrAbortHandler)
	}
}

// EnableFullDuplex has nothing to do: a handler can always read after it has written.
func (*bridgedReply) EnableFullDuplex() error { return nil }

func (w *bridgedReply) SetReadDeadline(deadline time.Time) error {
	return w.relay.control(func(c *http.ResponseController) error { return c.SetReadDeadline(deadline) })
}

func (w *bridgedReply) SetWriteDeadline(deadline time.Time) error {
	return w.relay.setWriteDeadline(deadline)
}

// CloseNotify is the old form of the request's context, on which some routers still insist.
func (w *bridgedReply) CloseNotify() <-chan bool { return closeNotice(w.ctx) }

func closeNotice(ctx context.Context) <-chan bool {
	gone := make(chan bool, 1)
	context.AfterFunc(ctx, func() { gone <- true })
	return gone
}

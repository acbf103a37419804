package uvhttp

import (
	"cmp"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// A relay is the queue between a bridged reply and package http's writer. The server's
// goroutine empties it, and does not need the loop for that, so a reply whose handler has
// returned is sent even if the loop ends.
type relay struct {
	writer     http.ResponseWriter
	controller *http.ResponseController
	header     http.Header // the handler's, as the writer last heard of it
	body       relayedBody
	isHTTP1    bool
	canFlush   bool
	client     string
	cancel     func() // ends the request's context
	wake       chan struct{}

	mu       sync.Mutex
	steps    queue.List[*step]
	queued   int   // bytes that the steps have copied
	err      error // why nothing more can be sent
	deadline time.Time
	hijacked net.Conn // until the loop has taken it

	finished, aborted bool
	failure           error // why the handler did not return

	controlling sync.Mutex // held while another goroutine uses controller
	returned    bool       // so it may not
}

// A step is a call of the writer's, or some of the body and perhaps a flush.
type step struct {
	place queue.Element[*step]
	call  func() error
	data  []byte
	flush bool
	size  int         // what it counts for in queued
	done  func(error) // nil unless a task waits for it, and has lent data
}

const (
	// relayWindow stands for a socket's buffer: a writer waits only once this much is queued.
	relayWindow = 4 * uvio.HighWaterMark
	// relayHeld is how much waits for a flush or the handler's return, as it would in the writer.
	relayHeld = 2 << 10
	// stepOverhead keeps an endless run of interim replies within the limit of the queue.
	stepOverhead = 256
)

func newRelay(w http.ResponseWriter, r *http.Request, cancel func()) *relay {
	q := &relay{
		writer: w, header: w.Header().Clone(), controller: http.NewResponseController(w), isHTTP1: r.ProtoMajor == 1, client: r.RemoteAddr,
		canFlush: canFlush(w), cancel: cancel, wake: make(chan struct{}, 1),
	}
	q.body.source = r.Body
	q.body.ended.Store(!hasBody(r.Body))
	return q
}

// canFlush asks what [http.ResponseController] would, without flushing.
func canFlush(w http.ResponseWriter) bool {
	switch w := w.(type) {
	case http.Flusher, interface{ FlushError() error }:
		return true
	case interface{ Unwrap() http.ResponseWriter }:
		return canFlush(w.Unwrap())
	}
	return false
}

func (q *relay) hurry() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// admit precedes each step. Past the limit, it aborts the reply.
func (q *relay) admit() error {
	q.mu.Lock()
	err, full, deadline := q.err, q.queued > uvio.MaxQueued, q.deadline
	q.mu.Unlock()
	switch {
	case err != nil:
		return err
	case full:
		err = uverr.Refuse("uvhttp: writing a reply", uvio.ErrQueueFull)
		slog.Warn("uvhttp: a reply was aborted", "client", q.client, "error", err) // such writers seldom look at errors
	case !deadline.IsZero() && !time.Now().Before(deadline):
		err = os.ErrDeadlineExceeded
	default:
		return nil
	}
	q.abort(err)
	return err
}

// push is called with mu held.
func (q *relay) push(s *step) {
	s.place.Value = s
	s.size += stepOverhead
	q.queued += s.size
	q.steps.Push(&s.place)
}

func (q *relay) add(s *step) error {
	if err := q.admit(); err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.err == nil { // or else nobody may be left to take it
		q.push(s)
	}
	return q.err
}

func (q *relay) hasRoom(size int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.queued+size <= relayWindow
}

// queue copies p, or asks for a flush if that is empty.
func (q *relay) queue(p []byte) error {
	if err := q.admit(); err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if last := q.steps.Last(); last == nil || !last.Value.takesMore() {
		q.push(new(step))
	}
	s := q.steps.Last().Value
	s.data, s.flush = append(s.data, p...), s.flush || len(p) == 0
	s.size += len(p)
	q.queued += len(p)
	if s.flush || q.queued > relayHeld {
		q.hurry()
	}
	return nil
}

func (s *step) takesMore() bool {
	return s.call == nil && s.done == nil && len(s.data) < uvio.HighWaterMark
}

// await suspends t until s is over.
func (q *relay) await(t *uv.Task, s *step) error {
	over, r := uv.WithResolvers[struct{}](t.Loop())
	s.done = func(err error) { r.Settle(struct{}{}, err) }
	if err := q.add(s); err != nil {
		return err
	}
	q.hurry()
	defer t.Loop().Hold()()
	defer func() {
		q.mu.Lock()
		cut := len(s.data) > 0 && q.err == nil
		s.data = nil
		q.mu.Unlock()
		if cut { // the task is being unwound
			q.abort(uv.ErrStopped)
		}
	}()
	_, err := over.Await(t)
	return err
}

// fail makes every write from now on return err.
func (q *relay) fail(err error) {
	q.mu.Lock()
	q.err = cmp.Or(q.err, err)
	q.mu.Unlock()
	q.cancel()
	q.hurry()
}

// abort is fail for what the server does not know of. The client must not take the reply for whole.
func (q *relay) abort(err error) {
	q.mu.Lock()
	q.aborted = true
	q.mu.Unlock()
	q.fail(err)
	_ = q.setWriteDeadline(time.Unix(1, 0)) // interrupts a write, if the server has deadlines
}

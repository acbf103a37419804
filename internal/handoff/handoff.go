// Package handoff brings the writes of other goroutines to a loop.
//
// Such a goroutine may hold a lock, as log/slog's handlers do, that one of the loop's
// callbacks wants. If it then waited for the loop, both would wait for ever. So a small
// write is copied, and its goroutine stops waiting when the loop does not respond.
package handoff

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/uv"
)

// MaxSize is the largest write that [Queue.Write] should be given.
const MaxSize = 64 << 10

// A goroutine waits for the loop to respond for patience, and looks again at intervals
// that grow to longestInterval.
const patience, longestInterval = time.Millisecond, time.Second

// The goroutines may leave usuallyAhead bytes of unfinished writes to a loop that is slow to
// respond, so one that is merely busy does not take away their backpressure. Once it has been
// silent for blocked, they may leave maxAhead.
const (
	usuallyAhead, maxAhead = 128 << 10, 4 << 20
	blocked                = 200 * time.Millisecond
)

// Writes above pooledSize, as in a bulk copy, would make much garbage.
const pooledSize = 8 << 10

var buffers = sync.Pool{New: func() any { return new([MaxSize]byte) }}

// A Queue is the writes to one destination that the loop has yet to begin. The zero value
// is ready.
type Queue struct {
	pending atomic.Int32
	ahead   atomic.Int64

	mu     sync.Mutex
	writes queue.List[*write]

	// The loop's own.
	beginning bool
	gaveUp    bool // the body of a write that was left has stopped waiting, with an error
}

type write struct {
	place  queue.Element[*write]
	data   []byte
	buffer *[MaxSize]byte // that holds data, if it is from the pool
	body   func(t *uv.Task, p []byte) error
	done   chan error

	answered atomic.Bool // the loop has run the last post for it
	over     atomic.Bool // the body has returned or the goroutine has left, whichever was first
}

// Write calls body with a copy of p in a task of l, and returns its error. body must
// accept all of p before it first waits. If the loop does not respond, Write may return
// without waiting for body, and then left is true.
func (q *Queue) Write(l *uv.Loop, p []byte, body func(t *uv.Task, p []byte) error) (left bool, err error) {
	w, err := q.add(l, p, body)
	if err != nil {
		return false, err
	}
	timer := time.NewTimer(patience)
	defer timer.Stop()
	for interval, silent := patience, patience; ; silent += interval {
		select {
		case err := <-w.done:
			return false, err
		case <-timer.C:
		}
		limit := usuallyAhead
		if silent >= blocked {
			limit = maxAhead
		}
		if w.answered.Load() {
			silent = 0
			w.answered.Store(false)
			_ = l.Post(func() { w.answered.Store(true) }) // a loop that has stopped ends the write
		} else if q.leave(w, limit) {
			return true, nil
		}
		interval = min(2*interval, longestInterval)
		timer.Reset(interval)
	}
}

// Add is [Queue.Write] that waits only if more than limit bytes are unfinished.
func (q *Queue) Add(l *uv.Loop, p []byte, limit int, body func(t *uv.Task, p []byte) error) error {
	w, err := q.add(l, p, body)
	if err != nil || q.leave(w, limit) {
		return err
	}
	return <-w.done
}

func (q *Queue) add(l *uv.Loop, p []byte, body func(t *uv.Task, p []byte) error) (*write, error) {
	w := &write{body: body, done: make(chan error, 1)}
	w.place.Value = w
	if len(p) > pooledSize && len(p) <= MaxSize {
		w.buffer = buffers.Get().(*[MaxSize]byte)
		w.data = w.buffer[:0]
	}
	w.data = append(w.data, p...)
	q.mu.Lock()
	defer q.mu.Unlock()
	err := l.Post(func() {
		w.answered.Store(true)
		q.Begin(l)
	})
	if err != nil {
		return nil, err
	}
	q.writes.Push(&w.place)
	q.pending.Add(1)
	return w, nil
}

// cost includes the task that an unfinished write holds.
func (w *write) cost() int64 { return int64(cap(w.data)) + 1<<10 }

func (q *Queue) leave(w *write, limit int) bool {
	if q.ahead.Add(w.cost()) <= int64(limit) && !w.over.Swap(true) {
		return true
	}
	q.ahead.Add(-w.cost())
	return false
}

// Pending reports whether a write has yet to begin. Any goroutine may call it.
func (q *Queue) Pending() bool { return q.pending.Load() > 0 }

// Begin starts the pending writes. The loop calls it before a write of its own, since a
// goroutine that has left takes its write for done.
func (q *Queue) Begin(l *uv.Loop) {
	if q.beginning {
		return
	}
	q.beginning = true
	defer func() { q.beginning = false }()
	for _, w := range q.take() {
		l.Async(func(t *uv.Task) error {
			err := uv.ErrStopped
			defer func() { q.finish(w, err) }()
			err = w.body(t, w.data)
			return nil
		})
		q.pending.Add(-1)
	}
}

func (q *Queue) take() (writes []*write) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for first := q.writes.First(); first != nil; first = q.writes.First() {
		q.writes.Remove(first)
		writes = append(writes, first.Value)
	}
	return writes
}

func (q *Queue) finish(w *write, err error) {
	if w.over.Swap(true) {
		q.ahead.Add(-w.cost())
		q.gaveUp = q.gaveUp || err != nil
	}
	if w.buffer != nil {
		buffers.Put(w.buffer)
	}
	w.done <- err
}

// Owes reports whether a write that its goroutine has left may be unfinished.
func (q *Queue) Owes() bool { return q.gaveUp || q.ahead.Load() > 0 }

// AllWritten tells the queue that what the bodies have accepted so far is written.
func (q *Queue) AllWritten() { q.gaveUp = false }

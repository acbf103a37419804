package uv

import (
	"sync"

	"github.com/petermattis/goid"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/queue"
)

// inbox carries functions from any goroutine to the loop.
type inbox struct {
	// The loop's own.
	holds    int
	heldHere bool // one of the holds is for a post that the loop made itself
	batch    queue.Queue[func()]

	_ [64]byte // keeps posting goroutines off the loop's cache lines

	mu     sync.Mutex
	posted queue.Queue[func()]
	closed bool
}

// Post has fn run on the loop, as a callback of the poll phase. Any goroutine
// may call it, and it never waits. If it returns nil then fn runs, once, after
// the earlier posts, even if the loop is stopped first. Otherwise the error is
// [ErrStopped].
//
// A loop does not wait for posts that may come: for that, use [Loop.Hold].
func (l *Loop) Post(fn func()) error {
	const op = "uv.Post"
	if fn == nil {
		return core.Refuse(op, libuv.ErrNilCallback)
	}
	if !l.post(fn) {
		return core.Refuse(op, ErrStopped)
	}
	if in := &l.inbox; l.core.Knows(goid.Get()) && !in.heldHere {
		in.heldHere = true
		in.holds++
	}
	return nil
}

func (l *Loop) post(fn func()) (accepted bool) {
	in := &l.inbox
	in.mu.Lock()
	if in.closed {
		in.mu.Unlock()
		return false
	}
	in.posted.Push(fn)
	first := in.posted.Len() == 1
	in.mu.Unlock()
	if first {
		l.wake()
	}
	return true
}

// Hold keeps the loop alive until release is called, so that a goroutine has
// time to post. Any goroutine may call release; calls after the first do
// nothing.
func (l *Loop) Hold() (release func()) {
	l.own("uv.Hold")
	l.inbox.holds++
	// Always a post, so that it takes effect after its caller's earlier ones.
	return sync.OnceFunc(func() { l.post(l.unhold) })
}

func (l *Loop) unhold() { l.inbox.holds-- }

func (in *inbox) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
}

func (l *Loop) runPosts() {
	in := &l.inbox
	l.runBatchOfPosts() // what a Goexit left
	in.mu.Lock()
	in.batch, in.posted = in.posted, in.batch
	in.mu.Unlock()
	in.holds -= count(in.heldHere)
	in.heldHere = false
	l.runBatchOfPosts()
}

func (l *Loop) runBatchOfPosts() {
	for l.inbox.batch.Len() > 0 {
		l.callback(l.inbox.batch.Pop())
	}
}

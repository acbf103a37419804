package uv

import (
	"sync"
	"sync/atomic"

	"github.com/petermattis/goid"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/internal/registry"
	"github.com/go-libuv/libuv/internal/uverr"
)

// inbox carries functions from any goroutine to the loop.
type inbox struct {
	// The loop's own.
	holds    int
	holders  registry.Table[holder] // of the holds that are not for a post or a task
	heldHere bool                   // one of the holds is for a post that the loop made itself
	batch    queue.Queue[func()]

	_ [64]byte // keeps posting goroutines off the loop's cache lines

	mu     sync.Mutex
	posted queue.Queue[func()]
	closed bool
	// refusing turns users' posts away while the last ones run: see revivedByLastPosts.
	refusing atomic.Bool
}

// Post has fn run on the loop, as a callback of the poll phase. Any goroutine
// may call it, and it never waits. If it returns nil then fn runs, once, after
// the earlier posts, even if the loop is stopped first; and a loop that was about
// to run out of work goes on for what fn starts. Otherwise the error is
// [ErrStopped].
//
// A loop does not wait for posts that may come: for that, use [Loop.Hold].
func (l *Loop) Post(fn func()) error {
	const op = "uv.Post"
	switch {
	case fn == nil:
		return uverr.Refuse(op, libuv.ErrNilCallback)
	case !l.made():
		return uverr.Refuse(op, errZeroLoop)
	case l.core.Knows(goid.Get()):
		return l.postFromLoop(op, fn)
	case l.inbox.refusing.Load() || !l.post(fn):
		return uverr.Refuse(op, ErrStopped)
	}
	return nil
}

func (l *Loop) postFromLoop(op string, fn func()) error {
	if s := l.scope; l.scoped() {
		unscoped := fn
		fn = func() {
			s.Enter()
			unscoped()
		}
	}
	if !l.post(fn) {
		return uverr.Refuse(op, ErrStopped)
	}
	if in := &l.inbox; !in.heldHere {
		in.heldHere = true
		in.holds++
		l.created(probe.Key(&in.heldHere))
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
	h := l.hold(probe.Hold, 0)
	// Always a post, so that it takes effect after its caller's earlier ones.
	return sync.OnceFunc(func() { l.post(func() { l.unhold(h) }) })
}

// A holder is a reason to keep the loop alive for a post.
type holder struct {
	id   registry.ID
	kind string
	code probe.Code
}

func (l *Loop) hold(kind string, code probe.Code) *holder {
	h := &holder{kind: kind, code: code}
	l.created(probe.Key(h))
	h.id = l.inbox.holders.Add(h)
	l.inbox.holds++
	l.inbox.refusing.Store(false) // the loop will go on
	return h
}

func (l *Loop) unhold(h *holder) {
	l.inbox.holders.Remove(h.id)
	l.inbox.holds--
	if l.origins != nil {
		l.origins.Follow(probe.Key(h))
	}
}

func (in *inbox) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
}

func (in *inbox) len() int {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.posted.Len()
}

func (in *inbox) closeIfEmpty() (closed bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = in.closed || in.posted.Len() == 0
	return in.closed
}

// lastPosts is how many posts a loop that has run out of work takes before it refuses
// more, unless one gives it work. Without a limit, a flood would keep it alive.
const lastPosts = 64

// revivedByLastPosts runs the posts that came as the loop ran out of work. Unless
// they give it more, it closes the inbox.
func (l *Loop) revivedByLastPosts() bool {
	in := &l.inbox
	defer in.refusing.Store(false)
	for taken := 0; !in.closeIfEmpty(); {
		taken += in.len()
		in.refusing.Store(taken >= lastPosts)
		l.invoke(func() { l.runPosts(probe.PollPhase) })
		if l.alive() {
			return true
		}
	}
	return false
}

func (l *Loop) runPosts(phase probe.Phase) {
	l.phase, l.queue = phase, probe.PostQueue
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
		fn := l.inbox.batch.Pop()
		l.scope = &l.emptyScope
		l.begin(fn, nil)
		l.callback(fn)
	}
}

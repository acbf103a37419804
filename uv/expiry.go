package uv

import (
	"context"
	"sync"
	"sync/atomic"
)

// An expiry stands between a context with a timeout and its parent. Package context
// offers no way to end a context with DeadlineExceeded on demand, and its children
// must get that error too. But it takes the error from a parent that has an AfterFunc
// method, as this has.
type expiry struct {
	context.Context // the parent
	done            chan struct{}
	parentDone      <-chan struct{}
	childEnded      atomic.Bool

	mu          sync.Mutex
	err         error
	endChild    func()
	leaveParent func() bool
}

func newExpiry(parent context.Context) *expiry {
	return &expiry{Context: parent, done: make(chan struct{}), parentDone: parent.Done()}
}

func (e *expiry) Done() <-chan struct{} { return e.done }

func (e *expiry) Err() error {
	if !isClosed(e.done) {
		return nil
	}
	return e.err
}

// AfterFunc is called once, by package context, for the one child.
func (e *expiry) AfterFunc(endChild func()) (stop func() bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.endChild, e.leaveParent = endChild, context.AfterFunc(e.Context, e.followParent)
	return e.leaveParent
}

func (e *expiry) followParent() {
	if isClosed(e.parentDone) && !e.childEnded.Load() {
		e.end(e.Context.Err())
	}
}

// end returns once the child has ended, whoever got there first.
func (e *expiry) end(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.err == nil {
		e.err = err
		close(e.done)
		e.endChild()
		e.leaveParent()
		e.childEnded.Store(true)
	}
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

package uvfs

import (
	"container/list"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/uv"
)

// An operation is one call on a [File]. A job on the pool usually performs it. But any
// goroutine may get there first: a write in place performs all that is ahead of it, and so
// does the end of the loop.
type operation struct {
	verb   string
	effect effect
	// perform waits for the disk, but never for another process. Where it would have to,
	// it returns EAGAIN, and is called again later.
	perform func() error
	// settle gets the outcome, on the loop, unless that stops first.
	settle func(error)
	ctx    context.Context // nil unless it can be cancelled
	buffer *buffer         // nil unless it writes one

	// The queue's lock guards these.
	queued  *list.Element // nil once it has finished
	begun   bool
	running bool
	parked  bool  // the loop is waiting for the file on its behalf
	quit    error // why it is not to be tried again
	err     error

	// These are the loop's.
	listed    *list.Element
	interrupt func() // cuts its job or its wait short; nil until it has had one
	unwatch   func()
	values    uv.Snapshot // that it is settled with
}

// An effect is what an operation does to its file.
type effect uint8

const (
	inspects effect = iota
	reads           // at the file's position
	readsAt         // at an offset, and so may run beside others that do
	changes         // and so is finished even if the loop stops
)

func wouldBlock(err error) bool { return err != nil && errors.Is(err, libuv.EAGAIN) }

// A queue is the operations that have yet to finish, in order. Any goroutine may use it.
type queue struct {
	file *File
	// turn is held to perform an operation, and shared by those that read at an offset.
	turn sync.RWMutex

	mu         sync.Mutex
	unfinished list.List // of *operation
}

func (q *queue) push(op *operation) {
	q.mu.Lock()
	defer q.mu.Unlock()
	op.queued = q.unfinished.PushBack(op)
}

// perform is the body of op's job.
func (q *queue) perform(op *operation) {
	if op.effect == readsAt {
		q.turn.RLock()
		defer q.turn.RUnlock()
		q.attempt(op)
	} else {
		q.catchUp(op)
	}
}

// catchUp performs the operations up to last, or all if that is nil. It reports whether
// they have finished, which they have not if one has to wait.
func (q *queue) catchUp(last *operation) (finished bool) {
	q.turn.Lock()
	defer q.turn.Unlock()
	return q.catchUpInTurn(last)
}

func (q *queue) catchUpInTurn(last *operation) (finished bool) {
	for op := q.next(last); op != nil; op = q.next(last) {
		if !q.attempt(op) {
			return false
		}
	}
	return true
}

func (q *queue) next(last *operation) *operation {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.unfinished.Len() == 0 || last != nil && last.queued == nil {
		return nil
	}
	return q.unfinished.Front().Value.(*operation)
}

// attempt performs op, unless somebody has. The caller holds the turn.
func (q *queue) attempt(op *operation) (finished bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if op.queued == nil {
		return true
	}
	op.begun, op.running = true, true
	q.mu.Unlock()
	err := op.cancellation()
	if err == nil {
		err = op.perform()
	}
	q.mu.Lock()
	op.running = false
	switch {
	case !wouldBlock(err):
		q.finish(op, err)
	case op.quit != nil:
		q.finish(op, op.quit)
	case !q.file.mayWait(op):
		q.finish(op, errAbandoned)
	}
	return op.queued == nil
}

func (op *operation) cancellation() error {
	if op.ctx == nil {
		return nil
	}
	return context.Cause(op.ctx)
}

// giveUp has op finish with err, unless it has finished or is about to.
func (q *queue) giveUp(op *operation, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	op.quit = err
	if op.queued != nil && !op.running {
		q.finish(op, err)
	}
}

// finish is called with the lock.
func (q *queue) finish(op *operation, err error) {
	q.unfinished.Remove(op.queued)
	op.queued, op.err = nil, pathError(op.verb, q.file.name, err)
	if op.buffer != nil {
		q.file.bufferFinished(op)
	}
	if op.parked {
		_ = q.file.loop.Post(func() { op.interrupt() })
	}
}

// outcome returns op's error, if it has finished.
func (q *queue) outcome(op *operation) (finished bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return op.queued == nil, op.err
}

// setParked reports whether op has finished, and so needs no wait.
func (q *queue) setParked(op *operation, parked bool) (finished bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	op.parked = parked
	return op.queued == nil
}

// unadoptedBefore returns the unfinished operations just ahead of op that the loop has yet
// to hear of, oldest first. Only the loop may call it.
func (q *queue) unadoptedBefore(op *operation) (ops []*operation) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if op.queued == nil {
		return nil
	}
	for e := op.queued.Prev(); e != nil && e.Value.(*operation).listed == nil; e = e.Prev() {
		ops = append(ops, e.Value.(*operation))
	}
	slices.Reverse(ops)
	return ops
}

// operations returns those that have yet to finish.
func (q *queue) operations() []*operation {
	q.mu.Lock()
	defer q.mu.Unlock()
	return appendOperations(nil, &q.unfinished)
}

func appendOperations(ops []*operation, from *list.List) []*operation {
	for e := from.Front(); e != nil; e = e.Next() {
		ops = append(ops, e.Value.(*operation))
	}
	return ops
}

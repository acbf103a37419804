package uvfs

import (
	"container/list"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
)

// A lane is the loop's side of a queue. It gives each operation a job in its turn, waits
// for the file where that is not ready, and settles the operation.
type lane struct {
	queue
	waiting, started list.List     // of *operation, until it is settled
	buffers          int           // among those
	poll             *handles.Poll // while one waits for the file
}

// add queues op, which is settled from a later callback.
func (q *lane) add(op *operation) {
	q.push(op)
	q.adopt(op)
}

// adopt takes charge of an operation that is in the queue, unless it has. First it takes
// those ahead that other goroutines have queued: the lane must have the queue's order, or it
// would wait for the file on behalf of the wrong operation.
func (q *lane) adopt(op *operation) {
	for _, earlier := range q.unadoptedBefore(op) {
		q.list(earlier)
	}
	if op.listed == nil {
		q.list(op)
	}
	q.advance()
}

func (q *lane) list(op *operation) {
	q.file.finishAtExit()
	op.listed, op.values = q.waiting.PushBack(op), q.file.loop.Snapshot()
	if maker := q.file.maker; maker != nil {
		op.values = *maker
	}
	if op.buffer != nil {
		q.buffers++
	}
	if op.ctx != nil {
		op.unwatch = q.file.loop.OnDone(op.ctx, func(cause error) { q.cancel(op, cause) })
	}
}

func (q *lane) advance() {
	for q.waiting.Len() > 0 && !q.file.loop.Stopped() {
		op := q.waiting.Front().Value.(*operation)
		if ahead := q.started.Front(); ahead != nil && (op.effect != readsAt || ahead.Value.(*operation).effect != readsAt) {
			return
		}
		q.waiting.Remove(op.listed)
		op.listed = q.started.PushBack(op)
		q.startJob(op)
	}
}

func (q *lane) startJob(op *operation) {
	l := q.file.loop
	op.interrupt = func() {}
	if q.file.avoidsPool.Load() {
		release := l.Hold()
		go func() {
			defer release()
			q.perform(op)
			_ = l.Post(func() { q.proceed(op, q.park) })
		}()
		return
	}
	j := &job{lane: q, op: op, run: func() { q.perform(op) }}
	if err := j.QueueJob(l.Raw(), "uv_queue_work", &j.run, j); err != nil {
		q.fail(op, err)
		return
	}
	op.interrupt = func() { _ = j.Cancel() } // fails if it has begun
}

// A job performs an operation on the pool. It does without the coroutine that guards users'
// jobs, whose new stack would have to grow each time.
type job struct {
	native.Request
	lane *lane
	op   *operation
	run  func()
}

func (j *job) Complete(status libuv.Errno) {
	if status == libuv.ECANCELED {
		j.lane.proceed(j.op, j.lane.startJob)
	} else {
		j.lane.proceed(j.op, j.lane.park)
	}
}

// proceed follows a job or a wait. It settles op, or takes the next step if op has yet to finish.
func (q *lane) proceed(op *operation, next func(*operation)) {
	if q.file.loop.Stopped() {
		return
	}
	finished, err := q.outcome(op)
	if !finished {
		next(op)
		return
	}
	q.started.Remove(op.listed)
	q.waiting.Remove(op.listed)
	op.interrupt = func() {}
	if op.buffer != nil {
		q.buffers--
	}
	if op.unwatch != nil {
		op.unwatch()
	}
	q.advance()
	op.values.Run(func() { op.settle(err) })
}

func (q *lane) fail(op *operation, err error) {
	q.giveUp(op, err)
	q.file.loop.NextTick(func() { q.proceed(op, q.startJob) })
}

func (q *lane) cancel(op *operation, cause error) {
	q.giveUp(op, cause)
	if op.interrupt != nil {
		op.interrupt()
	} else {
		q.proceed(op, func(*operation) {}) // if somebody is performing it, it keeps its turn
	}
}

// Nothing announces that a FIFO has gained a reader, or that a lease was given up.
const reopenDelay = 10 * time.Millisecond

// park waits for the file, away from the pool, and then gives op another job.
func (q *lane) park(op *operation) {
	if !q.file.mayWait(op) {
		q.fail(op, errAbandoned)
		return
	}
	endWait, err := q.wait(op, func() { op.interrupt() })
	if err != nil {
		q.fail(op, err)
		return
	}
	op.interrupt = func() {
		op.interrupt = func() {}
		endWait()
		q.setParked(op, false)
		// On a tick, as the caller may be in the middle of Close.
		q.file.loop.NextTick(func() { q.proceed(op, q.startJob) })
	}
	finished := q.setParked(op, true)
	if finished {
		op.interrupt()
	}
}

// wait calls ready when op may be able to go on.
func (q *lane) wait(op *operation, ready func()) (end func(), err error) {
	f := q.file
	raw := f.raw.Load()
	if raw == nil {
		timer := f.loop.SetTimeout(reopenDelay, ready)
		return func() { timer.Stop() }, nil
	}
	poll, err := handles.NewPoll(f.loop.Raw(), raw)
	if err != nil {
		return nil, err
	}
	end = func() {
		q.poll = nil
		uverr.Must(poll.Close(nil))
	}
	event := handles.Readable
	if op.effect == changes {
		event = handles.Writable
	}
	if err := poll.Start(event, func(handles.Events, error) { ready() }); err != nil { // the job will find any error
		end()
		return nil, err
	}
	q.poll = poll
	core.SetRef(poll, !f.unreferenced)
	return end, nil
}

// interruptAll has the operations that have started look again at how to go on.
func (q *lane) interruptAll() {
	for _, op := range appendOperations(nil, &q.started) {
		op.interrupt()
	}
}

// interruptWaits is interruptAll for those that wait for the file.
func (q *lane) interruptWaits() {
	for _, op := range appendOperations(nil, &q.started) {
		if op.parked { // which only the loop changes
			op.interrupt()
		}
	}
}

func (q *lane) isIdle() bool { return q.started.Len() == 0 && q.next(nil) == nil }

func (q *lane) unsettled() []*operation {
	return appendOperations(appendOperations(nil, &q.started), &q.waiting)
}

package reqs

import (
	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/coro"
	"github.com/go-libuv/libuv/internal/pool"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Work is a uv_work_t: a Go function on libuv's thread pool.
type Work struct{ request }

// QueueWork wraps uv_queue_work. job runs on a pool thread, where it must not
// use the loop, and must undo any [runtime.LockOSThread] before it returns.
//
// done then runs on the loop. Its error is nil, [libuv.ECANCELED], a
// [*libuv.PanicError] or [libuv.ErrGoexit]. If done is nil, a panic of job's is
// raised again on the loop.
func QueueWork(loop *libuv.Loop, job func(), done func(error)) (*Work, error) {
	const op = "uv_queue_work"
	if job == nil {
		return nil, uverr.Refuse(op, libuv.ErrNilCallback)
	}
	j := &queuedJob{job: job, done: done}
	j.run = j.contain
	return submitted(&j.Work, j.state.QueueJob(loop, op, &j.run, j))
}

type queuedJob struct {
	Work
	run, job func()
	done     func(error)
	failure  *libuv.PanicError
	exited   bool
}

// contain runs the job, and catches its panic or Goexit. It uses a coroutine, since a Goexit
// on a thread of C's is fatal.
func (j *queuedJob) contain() {
	pool.MarkThread()
	j.exited = coro.Run(func() { core.TryInto(&j.failure, j.job) })
}

func (j *queuedJob) Complete(status libuv.Errno) {
	done := j.done
	j.job, j.done = nil, nil // users may keep the request
	switch {
	case done == nil && j.failure != nil:
		panic(j.failure)
	case done == nil:
	case j.failure != nil:
		done(j.failure)
	case j.exited:
		done(libuv.ErrGoexit)
	default:
		done(uverr.Err("uv_queue_work", "", status))
	}
}

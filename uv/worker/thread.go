package worker

import (
	"sync/atomic"

	"github.com/go-libuv/libuv/uv"
)

// A threadSpec is what a worker's thread runs, free of the types of its messages.
type threadSpec struct {
	opts []uv.Option
	main func(*uv.Loop)
	stop func()      // on the parent's thread
	done func(error) // on the worker's, once its loop is closed
}

// A thread is the goroutine of a worker, which its loop locks to a thread of the system.
type thread struct {
	threadSpec
	siblings   *threadSet
	terminated atomic.Bool
	finished   chan struct{}
}

// A threadSet is the threads that one loop has started, and not yet joined.
type threadSet map[*thread]struct{}

func startThread(parent *uv.Loop, j threadSpec) *thread {
	t := &thread{threadSpec: j, siblings: uv.Shared[threadSet](parent), finished: make(chan struct{})}
	if *t.siblings == nil {
		*t.siblings = threadSet{}
	}
	(*t.siblings)[t] = struct{}{}
	go t.run()
	return t
}

func (t *thread) run() {
	defer close(t.finished)
	err := uv.ErrGoexit
	defer func() {
		if err == nil && t.terminated.Load() {
			err = ErrTerminated
		}
		t.done(err)
	}()
	err = uv.Run(t.main, t.opts...)
}

func (t *thread) terminate() {
	t.terminated.Store(true)
	t.stop()
}

func (t *thread) join() {
	<-t.finished
	delete(*t.siblings, t)
}

// LoopClosed ends the workers of a loop that has closed. That follows its exit hooks and
// tasks, for which a worker may be waiting. It stops every worker before it waits for any, as
// they may wait for each other.
func (set *threadSet) LoopClosed() {
	for t := range *set {
		t.terminate()
	}
	for t := range *set {
		t.join()
	}
}

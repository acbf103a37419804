package plainloop

import (
	"os"
	"sync"
	"time"
)

// An inbox carries callbacks from other goroutines to the loop.
type inbox struct {
	mu    sync.Mutex
	queue []func()
	wake  chan struct{} // holds a token while the queue is not empty
}

func newInbox() inbox { return inbox{wake: make(chan struct{}, 1)} }

func (in *inbox) put(fn func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.queue = append(in.queue, fn)
	select {
	case in.wake <- struct{}{}:
	default:
	}
}

func (in *inbox) takeAll() []func() {
	in.mu.Lock()
	defer in.mu.Unlock()
	select {
	case <-in.wake:
	default:
	}
	return take(&in.queue)
}

func (l *loop) Stat(fn func()) error {
	l.request(func() { _, _ = os.Stat(".") }, fn)
	return nil
}

func (l *loop) Work(job func() error, done func(error)) error {
	var err error
	l.request(func() { err = job() }, func() { done(err) })
	return nil
}

// request runs work off the loop, and then done on it.
func (l *loop) request(work, done func()) {
	done = l.bind(done)
	l.requests++
	go func() {
		work()
		l.inbox.put(func() {
			l.requests--
			done()
		})
	}()
}

func (l *loop) Hold() (release func()) {
	l.holds++
	return func() {
		l.inbox.put(func() { l.holds-- }) // behind what was posted before
	}
}

func (l *loop) Post(fn func()) error {
	l.inbox.put(fn)
	return nil
}

// poll is the poll phase. What arrives while it runs callbacks waits for the
// next one.
func (l *loop) poll() {
	if l.alive() && l.refImmediates == 0 && len(l.closing) == 0 {
		l.wait()
	}
	arrived := l.inbox.takeAll()
	for _, fn := range arrived {
		l.callback(fn)
	}
}

// wait blocks until something arrives, or the first timer is due.
func (l *loop) wait() {
	var due <-chan time.Time
	if first := l.firstList(); first != nil {
		timeout := time.Duration(first.due)*time.Millisecond - time.Since(l.began)
		due = time.After(timeout)
	}
	wake, cancelled := l.inbox.wake, l.ctx.Done()
	select {
	case <-due:
	case <-wake:
	case <-cancelled:
	}
}

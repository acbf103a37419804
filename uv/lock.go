package uv

import (
	"context"
	"errors"

	"github.com/go-libuv/libuv/internal/uverr"
)

var (
	errNoPermits = errors.New("a semaphore needs at least one permit")
	errNotHeld   = errors.New("it is not held")
)

// CurrentTask returns the task that is running, or nil in a plain callback. It
// lets code with a fixed signature, such as an [io.Reader], await.
func (l *Loop) CurrentTask() *Task {
	l.own("uv.CurrentTask")
	if t := l.tasks.running; t != nil && !t.pinned {
		return t
	}
	return nil
}

// A Semaphore limits how many tasks do something at once. A task that has to
// wait is suspended, and the loop goes on. Tasks get permits in the order that
// they asked.
type Semaphore struct {
	loop       *Loop
	size, held int
	waiting    waitLine[struct{}]
}

// NewSemaphore returns a semaphore with that many permits. It panics if that is
// less than one.
func NewSemaphore(l *Loop, permits int) *Semaphore {
	const op = "uv.NewSemaphore"
	l.own(op)
	insist(permits > 0, op, errNoPermits)
	return &Semaphore{loop: l, size: permits}
}

// Acquire takes a permit, and suspends t only if none is free. Its errors are
// those of [Promise.Await], and then it has taken none.
func (s *Semaphore) Acquire(t *Task) error { return s.AcquireContext(context.Background(), t) }

// AcquireContext is [Semaphore.Acquire] that gives up when ctx ends, with its
// cause.
func (s *Semaphore) AcquireContext(ctx context.Context, t *Task) error {
	const op = "uv.Semaphore.Acquire"
	if err := s.checkTask(op, t); err != nil || s.TryAcquire() {
		return err
	}
	if err := t.checkWait(ctx, op); err != nil {
		return err
	}
	_, err := s.waiting.wait(ctx, t, struct{}{})
	return err
}

func (s *Semaphore) checkTask(op string, t *Task) error {
	if s == nil || s.loop == nil {
		return uverr.Refuse(op, uverr.ErrZeroValue)
	}
	return s.loop.checkTask(op, t)
}

func (s *Semaphore) own(op string) {
	insist(s != nil && s.loop != nil, op, uverr.ErrZeroValue)
	s.loop.own(op)
}

// TryAcquire takes a permit if one is free, and reports whether it did. It needs
// no task.
func (s *Semaphore) TryAcquire() bool {
	s.own("uv.Semaphore.TryAcquire")
	free := s.held < s.size
	s.held += count(free)
	return free
}

// Release gives a permit back, or to the task that has waited longest. It panics
// if none is held.
func (s *Semaphore) Release() { s.release("uv.Semaphore.Release") }

func (s *Semaphore) release(op string) {
	s.own(op)
	insist(s.held > 0, op, errNotHeld)
	if s.waiting.wakeFirst() == nil {
		s.held--
	}
}

// A Mutex is the lock that a task can hold across an await. A [sync.Mutex] would
// block the whole loop as soon as a second task wanted it.
type Mutex struct {
	permit Semaphore
	holder *Task // nil after TryLock
}

// NewMutex returns a mutex that is unlocked.
func NewMutex(l *Loop) *Mutex {
	l.own("uv.NewMutex")
	return &Mutex{permit: Semaphore{loop: l, size: 1}}
}

// Lock is [Semaphore.Acquire] for the mutex. If t holds it already, the error is
// [ErrDeadlock].
func (m *Mutex) Lock(t *Task) error { return m.LockContext(context.Background(), t) }

// LockContext is [Mutex.Lock] that gives up when ctx ends, with its cause.
func (m *Mutex) LockContext(ctx context.Context, t *Task) error {
	const op = "uv.Mutex.Lock"
	if err := m.permit.checkTask(op, t); err != nil {
		return err
	}
	if m.holder == t {
		return uverr.Refuse(op, ErrDeadlock)
	}
	err := m.permit.AcquireContext(ctx, t)
	if err == nil {
		m.holder = t
	}
	return err
}

// TryLock locks the mutex if it is free, and reports whether it did. It needs no
// task.
func (m *Mutex) TryLock() bool { return m.permit.TryAcquire() }

// Unlock frees the mutex, or passes it to the task that has waited longest. Any
// task or callback of the loop may call it. It panics if the mutex is unlocked.
func (m *Mutex) Unlock() {
	m.permit.release("uv.Mutex.Unlock")
	m.holder = nil
}

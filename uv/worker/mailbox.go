package worker

import (
	"sync"
	"sync/atomic"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
)

// A mailbox carries messages one way between two loops. Each travels as a post, which
// gives it a checkpoint, and its place among the worker's events.
type mailbox[T any] struct {
	mu     sync.Mutex
	loop   *uv.Loop // the receiver's; nil until that runs
	closed bool

	unread  atomic.Int64           // sent, and not yet given to a listener
	onEmpty atomic.Pointer[func()] // called once, when unread next falls to zero

	// Only the receiver uses these, once it runs.
	values    uv.Snapshot
	held      queue.Queue[T]
	unposted  int // how many of held have no post on its way to deliver them
	onMessage events.Emitter[T]
}

// open gives the mailbox its receiver, and reports whether it is still open.
func (m *mailbox[T]) open(l *uv.Loop) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.loop, m.values, m.unposted = l, l.Snapshot(), m.held.Len()
	return !m.closed
}

// close refuses further messages. It returns the receiver, if that has begun to run.
func (m *mailbox[T]) close() *uv.Loop {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closed = true
	return m.loop
}

// put sends a message. It returns the number of unread ones, or zero if it refuses this one.
func (m *mailbox[T]) put(message T) (unread int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return 0
	}
	unread = m.unread.Add(1)
	if m.loop == nil {
		m.held.Push(message)
	} else if m.loop.Post(func() { m.receive(message) }) != nil {
		m.unread.Add(-1)
		return 0
	}
	return unread
}

func (m *mailbox[T]) receive(message T) {
	m.held.Push(message)
	m.deliver()
}

func (m *mailbox[T]) deliver() {
	if !m.listening() {
		m.unposted++
		return
	}
	unread := m.unread.Add(-1)
	if unread == 0 {
		m.callOnEmpty()
	}
	m.values.Run(func() { m.onMessage.Emit(m.held.Pop()) })
}

func (m *mailbox[T]) listening() bool { return m.onMessage.Len() > 0 && !m.loop.Stopped() }

// listen is the body of OnMessage.
func (m *mailbox[T]) listen(l *uv.Loop, fn func(T)) (remove func()) {
	const op = "worker.OnMessage"
	module.Own(l, op) // a zero Worker or Port has no mailbox
	remove = module.Listen(l, op, &m.onMessage, fn)
	for deliver := m.deliver; m.unposted > 0 && l.Post(deliver) == nil; {
		m.unposted--
	}
	return remove
}

// whenEmpty has either side call fn once nothing is unread. It replaces an earlier fn.
func (m *mailbox[T]) whenEmpty(fn func()) {
	m.onEmpty.Store(&fn)
	if m.unread.Load() == 0 {
		m.callOnEmpty()
	}
}

func (m *mailbox[T]) callOnEmpty() {
	fn := m.onEmpty.Swap(nil)
	if fn != nil {
		(*fn)()
	}
}

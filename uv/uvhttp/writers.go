package uvhttp

import (
	"sync/atomic"

	"github.com/go-libuv/libuv/internal/handoff"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
)

// replyWriters brings the writes to a reply onto the loop, in order, and says which of them
// wait for the client. Those of the handler's task and the tasks that it starts do, and
// those of other goroutines. Any other code is working for more than this client, or cannot
// suspend, so its writes are queued.
type replyWriters struct {
	loop    *uv.Loop
	lineage uv.Lineage                    // of the handler's task
	handed  atomic.Pointer[handoff.Queue] // nil until another goroutine writes
}

// A sender is the loop's side of a reply.
type sender interface {
	// send takes all of p, or flushes if p is empty. Then it may suspend t, unless that is nil.
	send(t *uv.Task, p []byte) error
}

// deliver calls to.send on the loop. A write that is part of an [io.Copy] waits in any task.
// If left is true, the loop was not responding, and will make the call later.
func (ws *replyWriters) deliver(to sender, p []byte, copying bool) (left bool, err error) {
	l := ws.loop
	switch {
	case l.IsCurrent():
		ws.beginHanded()
		t := l.CurrentTask()
		if !copying && t.Lineage() != ws.lineage {
			t = nil
		}
		return false, to.send(t, p)
	case len(p) <= handoff.MaxSize:
		if ws.handed.Load() == nil {
			ws.handed.CompareAndSwap(nil, new(handoff.Queue))
		}
		return ws.handed.Load().Write(l, p, to.send)
	}
	_, err = module.Blocking(l, func(t *uv.Task) (none struct{}, _ error) {
		ws.beginHanded()
		return none, to.send(t, p)
	})
	return false, err
}

// handedPending reports whether a goroutine's write is on its way, which no other may pass.
func (ws *replyWriters) handedPending() bool {
	handed := ws.handed.Load()
	return handed != nil && handed.Pending()
}

// beginHanded sends the writes that are on their way.
func (ws *replyWriters) beginHanded() {
	if ws.handedPending() {
		ws.handed.Load().Begin(ws.loop)
	}
}

// lendTo makes t the handler's task for a while.
func (ws *replyWriters) lendTo(t *uv.Task) (undo func()) {
	before := ws.lineage
	ws.lineage = t.BeginLineage()
	return func() { ws.lineage = before }
}

package uvjs

import (
	"github.com/dop251/goja"

	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/uv"
)

// rejections is what the end of the next checkpoint has to tell the script.
type rejections struct {
	unhandled   queue.List[rejection]
	byPromise   map[*goja.Promise]*queue.Element[rejection] // those among unhandled
	handledLate queue.Queue[*goja.Promise]
	scheduled   bool
}

type rejection struct {
	promise *goja.Promise
	values  uv.Snapshot
	due     bool // it is in the batch that is being reported
}

func (r *Runtime) trackRejection(p *goja.Promise, operation goja.PromiseRejectionOperation) {
	if r.ended() != nil {
		return
	}
	s := &r.rejections
	switch entry := s.byPromise[p]; {
	case operation == goja.PromiseRejectionReject:
		if s.byPromise == nil {
			s.byPromise = map[*goja.Promise]*queue.Element[rejection]{}
		}
		entry = &queue.Element[rejection]{Value: rejection{promise: p, values: r.host.Snapshot()}}
		s.byPromise[p] = entry
		s.unhandled.Push(entry)
	case entry == nil:
		s.handledLate.Push(p)
	case !entry.Value.due: // as in Node, a handler comes too late for the batch under way
		s.remove(entry)
	}
	r.scheduleRejections()
}

func (s *rejections) any() bool { return s.unhandled.First() != nil || s.handledLate.Len() > 0 }

func (s *rejections) remove(entry *queue.Element[rejection]) {
	s.unhandled.Remove(entry)
	delete(s.byPromise, entry.Value.promise)
}

func (r *Runtime) scheduleRejections() {
	if s := &r.rejections; !s.scheduled && r.loop != nil {
		s.scheduled = true
		r.afterMicrotasks(r.reportRejections)
	}
}

// afterMicrotasks has fn called when the loop's ticks and microtasks have run out. That is
// when the loop reports a rejection, and it hands this reason back.
func (r *Runtime) afterMicrotasks(fn func()) { uv.Rejected[struct{}](r.loop, reminder(fn)) }

// A reminder is an error only so that it can be a reason.
type reminder func()

func (reminder) Error() string { return "a reminder for a script's runtime" }

func (fn reminder) DeliverToGuest() { fn() }

func (r *Runtime) reportRejections() {
	s := &r.rejections
	defer func() { // also after a listener's throw, which leaves the rest for the next checkpoint
		s.scheduled = false
		if s.unhandled.First() == nil {
			s.byPromise = nil // or a burst's buckets would stay
		}
		if s.any() {
			r.scheduleRejections()
		}
	}()
	for s.handledLate.Len() > 0 {
		p := s.handledLate.Pop()
		r.emitOnLoop(func() { r.callHook("rejectionHandled", p) })
	}
	for _, entry := range s.byPromise {
		entry.Value.due = true
	}
	for entry := s.unhandled.First(); entry != nil && entry.Value.due; entry = s.unhandled.First() {
		s.remove(entry)
		r.host.Restore(entry.Value.values)
		r.reportUnhandled(entry.Value.promise)
	}
}

func (r *Runtime) reportUnhandled(p *goja.Promise) {
	var unheard error
	r.emitOnLoop(func() {
		if reason := r.callHook("unhandledRejection", p.Result(), p); !goja.IsUndefined(reason) {
			unheard = r.thrown(reason)
		}
	})
	if unheard != nil {
		r.uncaught(unheard, fromRejection)
	}
}

// emitOnLoop is callback for Go code that emits one of process's events.
func (r *Runtime) emitOnLoop(emit func()) {
	if err := r.do(emit); err != nil {
		r.throw(err)
	}
}

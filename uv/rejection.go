package uv

import (
	"cmp"
	"container/list"

	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/queue"
)

// A Rejection stands for one rejected promise in reports. As an error, it is
// what [Run] returns for a rejection that nobody handled.
type Rejection struct {
	// Reason is the error that the promise was rejected with.
	Reason error

	unhandled *list.Element // its place among those not yet reported
	serial    uint64
	reported  bool // and not handled since
	caught    bool // while its batch was being reported

	scope  *scope
	origin probe.Code
	stack  []uintptr // of the rejection, if origin is zero
}

// Error gives the reason, and the place in the source that the promise came from:
// its async function, handler or job, or else the call that made or rejected it.
func (r *Rejection) Error() string {
	text := "unhandled rejection: " + r.Reason.Error()
	if origin := r.madeIn(); origin != 0 {
		text += "\n\tfrom " + origin.Place().String()
	}
	return text
}

func (r *Rejection) madeIn() probe.Code { return cmp.Or(r.origin, originOf(r.stack)) }

// Unwrap returns the reason.
func (r *Rejection) Unwrap() error { return r.Reason }

// run only lets a rejection take the place of its promise's reactions.
func (*Rejection) run() {}

// rejections is what the end of the next checkpoint has to report.
type rejections struct {
	unhandled   list.List
	handledLate queue.Queue[*Rejection]
	serial      uint64
	batchEnd    uint64 // the last serial of those that are being reported, or zero
}

func (s *rejections) len() int { return s.unhandled.Len() + s.handledLate.Len() }

func (l *Loop) trackRejection(r *Rejection) {
	if r.origin == 0 {
		r.stack = callers()
	}
	r.scope = l.scope
	s := &l.rejections
	s.serial++
	r.serial, r.unhandled = s.serial, s.unhandled.PushBack(r)
}

func (s *rejections) untrack(r *Rejection) {
	s.unhandled.Remove(r.unhandled)
	r.unhandled, r.scope = nil, nil
}

func (s *rejections) markHandled(r *Rejection) {
	switch {
	case r.unhandled != nil && r.serial <= s.batchEnd:
		r.caught = true
	case r.unhandled != nil:
		s.untrack(r)
	case r.reported:
		r.reported = false
		s.handledLate.Push(r)
	}
}

func (l *Loop) reportRejections() {
	s := &l.rejections
	l.draining, l.scope = probe.RejectionQueue, &l.emptyScope
	l.begin(nil, nil)
	for s.handledLate.Len() > 0 && !l.stopped.Load() {
		l.hooks.handled.Emit(s.handledLate.Pop())
	}
	// As in Node, the batch is fixed first: one that a handler catches meanwhile is still
	// reported, and what the handlers reject gets its microtasks first. If a handler
	// panics, Node drops the rest of the batch; here it waits for the next checkpoint.
	s.batchEnd = s.serial
	defer func() { s.batchEnd = 0 }()
	for s.unhandled.Len() > 0 && !l.stopped.Load() {
		r := s.unhandled.Front().Value.(*Rejection)
		if r.serial > s.batchEnd {
			return
		}
		l.scope, r.reported = r.scope, !r.caught
		s.untrack(r)
		if guest, ok := r.Reason.(guestError); ok {
			guest.DeliverToGuest()
		} else if !l.hooks.unhandled.Emit(r) {
			l.uncaught(r)
		}
	}
}

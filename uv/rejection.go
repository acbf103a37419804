package uv

import (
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
	reported  bool
}

// Error describes the reason.
func (r *Rejection) Error() string { return "unhandled rejection: " + r.Reason.Error() }

// Unwrap returns the reason.
func (r *Rejection) Unwrap() error { return r.Reason }

// run only lets a rejection take the place of its promise's reactions.
func (*Rejection) run() {}

// rejections is what the end of the next checkpoint has to report.
type rejections struct {
	unhandled   list.List
	handledLate queue.Queue[*Rejection]
	serial      uint64
}

func (s *rejections) len() int { return s.unhandled.Len() + s.handledLate.Len() }

func (s *rejections) track(r *Rejection) {
	s.serial++
	r.serial, r.unhandled = s.serial, s.unhandled.PushBack(r)
}

func (s *rejections) untrack(r *Rejection) {
	s.unhandled.Remove(r.unhandled)
	r.unhandled = nil
}

func (s *rejections) markHandled(r *Rejection) {
	switch {
	case r.unhandled != nil:
		s.untrack(r)
	case r.reported:
		r.reported = false
		s.handledLate.Push(r)
	}
}

func (l *Loop) reportRejections() {
	s := &l.rejections
	l.draining = probe.RejectionQueue
	l.begin(nil, nil)
	for s.handledLate.Len() > 0 && !l.stopped.Load() {
		l.hooks.handled.Emit(s.handledLate.Pop())
	}
	// What the handlers themselves reject gets its microtasks first.
	for last := s.serial; s.unhandled.Len() > 0 && !l.stopped.Load(); {
		r := s.unhandled.Front().Value.(*Rejection)
		if r.serial > last {
			return
		}
		s.untrack(r)
		r.reported = true
		if !l.hooks.unhandled.Emit(r) {
			l.uncaught(r)
		}
	}
}

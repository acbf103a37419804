package plainloop

import "github.com/go-libuv/libuv/uv/looptest"

func (l *loop) NextTick(fn func()) {
	if l.exiting {
		return
	}
	l.ticks = append(l.ticks, l.bind(fn))
}

func (l *loop) QueueMicrotask(fn func()) {
	l.microtasks = append(l.microtasks, l.bind(fn))
}

func (l *loop) OnUnhandledRejection(fn func(looptest.Reason)) { l.onUnhandled = fn }
func (l *loop) OnRejectionHandled(fn func(looptest.Reason))   { l.onHandledLate = fn }

// checkpoint runs ticks, microtasks and reports until none is left, a tick
// throws or the loop stops.
func (l *loop) checkpoint() {
	for len(l.ticks)+len(l.microtasks)+len(l.rejected)+len(l.handledLate) > 0 && !l.stopped() {
		for len(l.ticks) > 0 {
			if !l.try(shift(&l.ticks)) {
				return // the rest waits for the next checkpoint
			}
		}
		for len(l.microtasks) > 0 {
			l.try(shift(&l.microtasks))
		}
		if len(l.ticks) == 0 {
			l.reportRejections()
		}
	}
}

func (l *loop) reportRejections() {
	for len(l.handledLate) > 0 {
		late := shift(&l.handledLate)
		l.try(func() { l.onHandledLate(late.reason()) })
	}
	var batch []*promise
	for _, p := range take(&l.rejected) {
		if !p.handled {
			batch = append(batch, p)
		}
	}
	for _, p := range batch {
		p.reported = true
		l.try(func() { l.report(l.onUnhandled, p.reason()) })
	}
}

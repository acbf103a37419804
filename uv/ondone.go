package uv

import (
	"context"

	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/uverr"
)

const onDoneOp = "uv.OnDone"

// OnDone is [context.AfterFunc] for the loop: fn runs as a microtask, with ctx's
// cause, once ctx has ended, unless stop is called first. It takes its place among
// the tasks that wait for ctx, in the order that they began.
//
// It does not keep the loop alive, and leaves nothing with ctx once the loop has
// ended. fn is not called for that end: see [Loop.AddCleanup].
func (l *Loop) OnDone(ctx context.Context, fn func(cause error)) (stop func()) {
	l.accept(onDoneOp, fn != nil)
	insist(ctx != nil, onDoneOp, uverr.ErrNilContext)
	if l.outlasts(ctx) {
		return func() {}
	}
	call := &doneCall{ctx: ctx, fn: fn}
	call.microtask = scopedJob{call, l.scope}
	call.watch.start(ctx, l, call)
	if ctx.Err() != nil {
		call.watch.stopUnlessEnded()
	}
	return call.stop
}

// A doneCall is one call of OnDone.
type doneCall struct {
	ctx       context.Context
	fn        func(cause error) // nil once it is stopped
	watch     watch
	microtask scopedJob
}

func (d *doneCall) contextEnded() { d.microtask.scope.loop.microtasks.Push(&d.microtask) }

func (d *doneCall) run() {
	if d.fn != nil {
		d.fn(context.Cause(d.ctx))
	}
}

func (d *doneCall) code() probe.Code { return probe.CodeOf(d.fn) }

func (d *doneCall) stop() {
	if d.microtask.scope.loop.ownUnlessStopped(onDoneOp) {
		d.watch.stop()
		d.fn = nil
	}
}

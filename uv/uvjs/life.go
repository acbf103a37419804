package uvjs

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
)

// life is a runtime's way to its end, which has two steps. Any goroutine may end it,
// which interrupts the script and bars further calls. The loop then finishes it.
type life struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	// releaseDeadline frees the timer of the context's deadline, if there is one.
	releaseDeadline context.CancelFunc

	leaveLoop []func() // each undoes a hook on the loop
	awaited   queue.List[func(error)]
	exited    events.Emitter[error]
	finished  bool
}

func (r *Runtime) begin() {
	parent := r.config.ctx
	if deadline, ok := parent.Deadline(); ok {
		// The deadline may be a timer of the loop, which a busy script would hold up.
		parent, r.life.releaseDeadline = context.WithDeadline(parent, deadline)
	}
	r.life.ctx, r.life.cancel = context.WithCancelCause(parent)
	r.life.exited.SetLimit(0)
}

// followLoop ties the runtime's end to its loop's.
func (r *Runtime) followLoop() {
	l := r.loop
	stopWatchingLoop := context.AfterFunc(l.Context(), func() { r.end(stopCause(l)) })
	stopWatchingContext := context.AfterFunc(r.life.ctx, func() {
		r.vm.Interrupt(context.Cause(r.life.ctx))
		_ = l.Post(r.finish) // if the loop refuses, its clean-up does this
	})
	r.life.leaveLoop = []func(){
		func() { stopWatchingLoop() },
		func() { stopWatchingContext() },
		l.OnBeforeExit(r.emitBeforeExit),
		l.OnExit(r.exitWithLoop),
		l.AddCleanup(func() { r.endOnLoop(stopCause(l)) }),
	}
}

// detach undoes attach.
func (r *Runtime) detach() {
	for _, undo := range r.life.leaveLoop {
		undo()
	}
	r.life.leaveLoop = nil
}

// Stop ends the runtime with [ErrStopped]. It interrupts a script that is running,
// which cannot catch that, and drops its timers, ticks and promise jobs. The loop and
// its other runtimes go on. Any goroutine may call it, any number of times. It does
// not wait.
func (r *Runtime) Stop() {
	r.insistMade("uvjs.Runtime.Stop")
	r.end(ErrStopped)
}

// Close is [Runtime.Stop] for a runtime that is no longer needed: its exit hooks get
// no error. They have run when Close returns, unless it is called from inside the
// script. The script gets no 'exit' event. Later calls do nothing.
func (r *Runtime) Close() {
	const op = "uvjs.Runtime.Close"
	r.insistMade(op)
	if module.OwnUnlessStopped(r.loop, op) {
		r.endOnLoop(ErrClosed)
	}
}

// endOnLoop takes both steps.
func (r *Runtime) endOnLoop(cause error) {
	if r.calls.depth == 0 {
		r.detach() // first, or the context would start a goroutine to tell the loop
	}
	r.end(cause)
	r.finish()
}

// end may be called from any goroutine. The first cause counts.
func (r *Runtime) end(cause error) {
	r.life.cancel(cause)
	r.vm.Interrupt(context.Cause(r.life.ctx))
}

// ended returns the cause of the runtime's end, or nil.
func (r *Runtime) ended() error {
	if r.config.link == nil && r.loop.Stopped() {
		r.end(stopCause(r.loop))
	}
	if r.life.ctx.Err() == nil {
		return nil
	}
	return context.Cause(r.life.ctx)
}

// stopCause returns why l has stopped. Its context may be a moment behind.
func stopCause(l *uv.Loop) error {
	<-l.Context().Done()
	return context.Cause(l.Context())
}

// finish frees what an ended runtime has on the loop, and tells the host. While the
// script is still on the stack, that is left to the outermost call.
func (r *Runtime) finish() {
	if r.life.finished || r.calls.depth > 0 {
		return
	}
	r.life.finished = true
	r.detach()
	r.timers.stopAll()
	r.jobs.ticks, r.rejections = queue.Queue[tick]{}, rejections{}
	if r.life.releaseDeadline != nil {
		r.life.releaseDeadline()
	}
	for awaited := &r.life.awaited; awaited.First() != nil; {
		first := awaited.First()
		awaited.Remove(first)
		first.Value(context.Cause(r.life.ctx))
	}
	err := r.result()
	heard := r.life.exited.Emit(err)
	if exit, ok := errors.AsType[*ExitError](err); ok && exit.Err != nil && !heard {
		fmt.Fprintln(r.config.stderr, exit.Err)
	}
}

// result is the error for the exit hooks.
func (r *Runtime) result() error {
	cause := context.Cause(r.life.ctx)
	exit, exited := errors.AsType[*ExitError](cause)
	if errors.Is(cause, ErrClosed) && !exited || exited && *exit == (ExitError{}) {
		return nil
	}
	return cause
}

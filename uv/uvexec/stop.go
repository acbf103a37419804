package uvexec

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/go-libuv/libuv/internal/look"
)

// A stopper ends a child that has run out of time, or printed too much.
type stopper struct {
	ctx     context.Context
	signal  os.Signal
	delay   time.Duration
	group   *group   // nil unless the child leads one
	cancels []func() // of its timers and hooks
}

func (s *stopper) release() {
	for _, cancel := range s.cancels {
		cancel()
	}
	s.ctx, s.cancels = nil, nil
	if s.group != nil {
		s.group.childClosed()
	}
}

func timeoutError(d time.Duration) error {
	return fmt.Errorf("timed out after %v: %w", d, context.DeadlineExceeded)
}

func (c *Child) supervise(ctx context.Context, cmd *Cmd) {
	s := &c.stopper
	s.ctx = ctx
	s.signal, s.delay = cmp.Or[os.Signal](cmd.StopSignal, syscall.SIGTERM), cmp.Or(cmd.KillDelay, DefaultKillDelay)
	if cmd.Detached && runtime.GOOS != "windows" {
		s.group = &group{loop: c.loop, id: c.Pid()}
	}
	timeout := cmd.Timeout
	if timeout == 0 && ctx.Done() == nil {
		return
	}
	if timeout > 0 {
		c.after(timeout, func() { c.timeOut(timeout) })
	}
	s.cancels = append(s.cancels,
		c.loop.OnDone(ctx, func(error) { c.stopIfCancelled() }),
		// Nothing could stop it later, and the context may be what is ending the loop.
		c.loop.AddCleanup(func() { c.signal(s.signal) }))
}

func (c *Child) stopIfCancelled() {
	if cause := context.Cause(c.stopper.ctx); cause != nil && c.err == nil {
		c.stop(cause)
		c.emitError()
	}
}

// after sets a timer that lasts until close, and keeps nothing alive.
func (c *Child) after(d time.Duration, fn func()) {
	timer := look.After(c.loop, d, fn)
	timer.Unref()
	c.stopper.cancels = append(c.stopper.cancels, timer.Stop)
}

// timeOut stops the child, unless that finished while the loop was busy. If the last poll
// found its exit, the next finds the end of its outputs.
func (c *Child) timeOut(timeout time.Duration) {
	if !c.exited {
		c.stop(timeoutError(timeout))
		return
	}
	c.afterPoll(func() {
		if slices.ContainsFunc(c.outputs, (*output).open) {
			c.stop(timeoutError(timeout))
		}
	})
}

// stop makes the child close soon. Only the first cause counts.
func (c *Child) stop(cause error) {
	if c.err != nil {
		return
	}
	s := &c.stopper
	c.err = cause
	c.signal(s.signal)
	if s.group != nil {
		s.group.killAfter(s.delay)
	} else {
		c.after(s.delay, func() { c.signal(os.Kill) })
	}
	c.cutOffIfStopped()
}

// signal signals the child, or its group. That can fail only if it is gone, or has become
// another user's.
func (c *Child) signal(sig os.Signal) {
	if c.stopper.group != nil {
		c.stopper.group.signal(sig)
	} else {
		_ = c.process.Kill(sig)
	}
}

// cutOffIfStopped ends the outputs of a stopped child, once what they hold has been read.
// Processes that it has left behind could otherwise hold up its close event.
func (c *Child) cutOffIfStopped() {
	if !c.exited || c.err == nil || c.process == nil {
		return
	}
	c.afterPoll(func() {
		for _, o := range c.outputs {
			o.cutOff()
		}
	})
}

// afterPoll calls fn after the next poll. That takes two immediates, since this turn's poll
// may be over.
func (c *Child) afterPoll(fn func()) { c.loop.SetImmediate(func() { c.loop.SetImmediate(fn) }) }

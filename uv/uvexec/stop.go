package uvexec

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"time"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
)

// A stopper ends a child that has run out of time, or printed too much.
type stopper struct {
	signal  os.Signal
	delay   time.Duration
	group   bool
	cancels []func() // of its timers and hooks
}

func (s *stopper) dismiss() {
	for _, cancel := range s.cancels {
		cancel()
	}
	s.cancels = nil
}

func timeoutError(d time.Duration) error {
	return fmt.Errorf("timed out after %v: %w", d, context.DeadlineExceeded)
}

func (c *Child) supervise(ctx context.Context, cmd *Cmd) {
	s := &c.stopper
	s.signal, s.delay = cmp.Or[os.Signal](cmd.StopSignal, syscall.SIGTERM), cmp.Or(cmd.KillDelay, DefaultKillDelay)
	s.group = cmd.Detached
	timeout := cmd.Timeout
	if timeout == 0 && ctx.Done() == nil {
		return
	}
	if timeout > 0 {
		c.after(timeout, func() { c.stop(timeoutError(timeout)) })
	}
	s.cancels = append(s.cancels,
		module.Watch(ctx, c.loop, func(cause error) {
			if c.stop(cause) {
				c.emitError()
			}
		}),
		// Nothing could stop it later, and the context may be what is ending the loop.
		module.AtExit(c.loop, func() { c.signal(s.signal) }))
}

// after sets a timer that lasts until close, and keeps nothing alive.
func (c *Child) after(d time.Duration, fn func()) {
	timer := c.loop.SetTimeout(min(d, uv.MaxDelay), func() {
		if d > uv.MaxDelay {
			c.after(d-uv.MaxDelay, fn)
		} else {
			fn()
		}
	})
	timer.Unref()
	c.stopper.cancels = append(c.stopper.cancels, func() { timer.Stop() })
}

// stop makes the child close soon, and reports whether cause is the first.
func (c *Child) stop(cause error) (first bool) {
	if c.err != nil {
		return false
	}
	c.err = cause
	c.signal(c.stopper.signal)
	c.after(c.stopper.delay, func() { c.signal(os.Kill) })
	c.cutOffIfStopped()
	return true
}

// signal can fail only if the child is gone, or has become another user.
func (c *Child) signal(sig os.Signal) {
	if c.stopper.group && runtime.GOOS != "windows" {
		_ = handles.Kill(-c.Pid(), sig)
	} else {
		_ = c.process.Kill(sig)
	}
}

// cutOffIfStopped keeps the processes that a stopped child has left from holding up
// its close event. The second immediate follows a poll, which reads its last words.
func (c *Child) cutOffIfStopped() {
	if !c.exited || c.err == nil || c.process == nil {
		return
	}
	c.loop.SetImmediate(func() {
		c.loop.SetImmediate(func() {
			for _, o := range c.outputs {
				o.cutOff()
			}
		})
	})
}

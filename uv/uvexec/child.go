package uvexec

import (
	"fmt"
	"os"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
	"github.com/go-libuv/libuv/uv/uvio"
)

// Exit is how a child ended.
type Exit struct {
	// Code is -1 if it was killed, or never started.
	Code int
	// Signal is the one that killed it, or nil.
	Signal os.Signal
}

// String formats e as "exit code 1" or "signal: killed".
func (e Exit) String() string {
	if e.Signal != nil {
		return "signal: " + e.Signal.String()
	}
	return fmt.Sprint("exit code ", e.Code)
}

// A Child is a child process. It emits spawn, exit and close, in that order, or error
// and close if it could not be started. Its methods belong to the loop.
type Child struct {
	// Stdin is nil unless it is a pipe. It is closed when the child exits. That a
	// child has not read all of it is an error of this stream, but never an uncaught one.
	Stdin uvio.Writable
	// Stdout and Stderr are nil unless they are pipes. They keep what nobody has read,
	// even after close. A child that prints more than they hold waits for a reader.
	Stdout, Stderr uvio.Readable

	loop    *uv.Loop
	process *handles.Process // nil if it could not be started
	outputs []*output
	stopper stopper

	exit           Exit
	err            error
	exited, closed bool
	awaited        bool
	waited         *uv.Promise[Exit] // what Wait returns, once it has been called

	onSpawn         module.Signal
	onError         events.Emitter[error]
	onExit, onClose events.Emitter[Exit]
}

func (c *Child) reaped(exit handles.Exit) {
	if c.loop.Stopped() {
		return
	}
	c.exit.Signal = exit.Signal
	if exit.Signal == nil {
		c.exit.Code = exit.Code
	}
	if c.stopper.group != nil {
		c.stopper.group.leaderExited()
	}
	defer c.finish(func() { c.onExit.Emit(c.exit) })
	c.stopIfCancelled() // the loop may not have heard yet
}

// finish winds up the streams after the exit, or the failure to start, and emits that event.
func (c *Child) finish(emit func()) {
	c.exited = true
	if c.Stdin != nil {
		c.Stdin.Close()
	}
	for _, o := range c.outputs {
		o.drain()
	}
	c.cutOffIfStopped()
	defer c.closeIfDone()
	emit()
}

func (c *Child) emitError() {
	if c.awaited {
		c.onError.Emit(c.err)
	} else {
		module.Fail(&c.onError, c.err)
	}
}

func (c *Child) closeIfDone() {
	if !c.exited || c.closed || c.loop.Stopped() {
		return
	}
	for _, o := range c.outputs {
		if !o.isDone() {
			return
		}
	}
	c.closed = true
	if c.process != nil {
		// Not at its exit: a virtual clock waits for a child while its handle is open.
		uverr.Must(c.process.Close(nil))
	}
	c.stopper.release()
	c.onClose.Emit(c.exit)
}

// Pid returns the process's id, or zero if it could not be started. Any goroutine
// may call it.
func (c *Child) Pid() int {
	if c.process == nil {
		return 0
	}
	return c.process.Pid()
}

// Err returns why the child could not be started, as soon as [Spawn] has returned,
// or why it is being stopped. Otherwise it returns nil, whatever the exit code.
func (c *Child) Err() error {
	module.Own(c.loop, "uvexec.Err")
	return c.err
}

// Kill sends the child a signal. If it is not running, the error matches
// [libuv.ESRCH] and [os.ErrProcessDone].
func (c *Child) Kill(sig os.Signal) error {
	const op = "uvexec.Kill"
	if err := c.loop.Check(op); err != nil {
		return err
	}
	if c.exited || c.process == nil {
		return &libuv.Error{Op: op, Code: libuv.ESRCH, Cause: os.ErrProcessDone}
	}
	return c.process.Kill(sig)
}

// Wait returns a promise for the close event. It is rejected with [Child.Err] if
// there is one, which is then not uncaught. An exit code is no error here. To stop
// waiting and leave the child alone, use [uv.Promise.AwaitContext].
func (c *Child) Wait() *uv.Promise[Exit] {
	module.Own(c.loop, "uvexec.Wait")
	if c.waited != nil {
		return c.waited
	}
	promise, r := uv.WithResolvers[Exit](c.loop)
	c.waited, c.awaited = promise, true
	settle := func(exit Exit) { r.Settle(exit, c.err) }
	if c.closed {
		settle(c.exit)
	} else {
		c.onClose.Once(settle)
	}
	return promise
}

// OnSpawn listens for the first event of a child that has been started.
func (c *Child) OnSpawn(fn func()) (remove func()) {
	return module.ListenFor(c.loop, "uvexec.OnSpawn", &c.onSpawn, fn)
}

// OnError listens for a failure to start, and for the end of the child's context. If
// nothing listens, and [Child.Wait] has not been called, the error is uncaught.
func (c *Child) OnError(fn func(err error)) (remove func()) {
	return module.Listen(c.loop, "uvexec.OnError", &c.onError, fn)
}

// OnExit listens for the end of the process. Its output may still be on the way.
func (c *Child) OnExit(fn func(Exit)) (remove func()) {
	return module.Listen(c.loop, "uvexec.OnExit", &c.onExit, fn)
}

// OnClose listens for the last event: the process is gone, its pipes have ended, and
// their listeners have had all of the data.
func (c *Child) OnClose(fn func(Exit)) (remove func()) {
	return module.Listen(c.loop, "uvexec.OnClose", &c.onClose, fn)
}

// Ref makes the child keep the loop alive, as a new one does.
func (c *Child) Ref() { c.setRef("uvexec.Ref", true) }

// Unref lets the loop end while the child runs. As in Node, its pipes still keep the
// loop alive, unless they are unreferenced too.
func (c *Child) Unref() { c.setRef("uvexec.Unref", false) }

func (c *Child) setRef(op string, referenced bool) {
	module.Own(c.loop, op)
	if c.process != nil {
		core.SetRef(c.process, referenced)
	}
	if c.stopper.group != nil {
		c.stopper.group.unreferenced = !referenced
	}
}

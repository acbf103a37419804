// Package eventloop has the API of github.com/dop251/goja_nodejs/eventloop, on libuv and in
// Node's order. A program moves here by changing that import. Its scripts also gain what
// package [uvjs] gives them, such as process.nextTick, queueMicrotask and unref.
//
// As there, and unlike in uvjs, require reads the host's files unless [WithRegistry] says
// otherwise, and the loop goes on after an error that a script does not catch. These
// things differ:
//
//   - Such an error, or a rejection that has no handler, is printed to standard error,
//     unless the script listens for it on process.
//   - Timers count whole milliseconds, and at least one. A script's timer throws if it is
//     given no function.
//   - Recursion ends at 10,000 calls, unless [goja.Runtime.SetMaxCallStackSize] allows more.
//   - RunScript follows no source map in a file, unless [goja.Runtime.SetParserOptions] is called.
//   - A script's timers are Node's objects, so Go cannot export one as a [*Timer].
//   - process.exit terminates the loop. The next start, or [EventLoop.Terminate], runs the
//     jobs that are left on a new runtime.
//   - The Enable of a registry, or of goja_nodejs's process, is not needed for require or
//     process to exist. It replaces ours, so the script loses events or nextTick.
//   - A loop that is running has a thread, and one that is not has nothing to free. For
//     many scripts at once, put many runtimes of uvjs on one loop.
package eventloop

import (
	"errors"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvjs"
	"github.com/go-libuv/libuv/uv/uvjs/internal/portable"
)

// An EventLoop is a goja runtime with its timers. Each start makes a [uv.Loop] for them,
// and they outlive it. Any goroutine may use it.
type EventLoop struct {
	console  bool
	registry *require.Registry

	// These belong to the loop while it runs.
	runtime *uvjs.Runtime // nil until the first start
	modules *require.RequireModule
	link    portable.Link
	timers  queue.List[*timer]
	runNext func()

	terminating sync.Mutex // for the fields above, while Terminate uses them off the loop

	mu      sync.Mutex
	stopped sync.Cond
	loop    *uv.Loop // nil unless it takes posts
	// jobs waits here, so that it too outlives a loop. The loop has one post for each.
	jobs                          queue.Queue[func(*goja.Runtime)]
	running, stopping, terminated bool
	pending                       int // timers and immediates, when the loop last stopped
}

// An Option configures an [EventLoop].
type Option func(*EventLoop)

// EnableConsole says whether scripts have a console, as they do by default. It is the
// registry's module of that name.
func EnableConsole(enableConsole bool) Option {
	return func(e *EventLoop) { e.console = enableConsole }
}

// WithRegistry sets the registry that require asks first.
func WithRegistry(registry *require.Registry) Option {
	return func(e *EventLoop) { e.registry = registry }
}

// NewEventLoop returns a loop that is not running.
func NewEventLoop(opts ...Option) *EventLoop {
	e := &EventLoop{console: true}
	e.stopped.L, e.runNext = &e.mu, e.runNextJob
	e.link = portable.Link{Uncaught: printUncaught, ClearOther: e.clearFromScript}
	for _, opt := range opts {
		opt(e)
	}
	if e.registry == nil {
		e.registry = new(require.Registry)
	}
	return e
}

// Run calls fn, and runs the loop until no timer or immediate keeps it alive, or it is
// stopped. It panics if the loop is running: use [EventLoop.RunOnLoop] then. A panic in a
// callback stops the loop and goes on from here.
func (e *EventLoop) Run(fn func(*goja.Runtime)) {
	e.begin()
	repanic(e.run(func(*uv.Loop) { fn(e.runtime.VM()) }))
}

// Start runs the loop on a goroutine of its own, until it is stopped. It panics if the
// loop is running.
func (e *EventLoop) Start() {
	e.begin()
	go func() {
		if err := e.run(keepAlive); err != nil {
			panic(err) // nobody can recover this, and it has the stack of the first panic
		}
	}()
}

// StartInForeground is [EventLoop.Start] on the calling goroutine, which can recover from
// a panic in a callback.
func (e *EventLoop) StartInForeground() {
	e.begin()
	repanic(e.run(keepAlive))
}

func keepAlive(l *uv.Loop) { l.Hold() }

func repanic(err error) {
	if failure, ok := errors.AsType[*uv.PanicError](err); ok {
		panic(failure.Value)
	}
	if err != nil {
		panic(err)
	}
}

func (e *EventLoop) begin() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.running {
		panic("Loop is already started")
	}
	e.running, e.stopping, e.terminated = true, false, false
}

func (e *EventLoop) run(main func(*uv.Loop)) error {
	defer e.finish()
	start := func(l *uv.Loop) {
		l.AddCleanup(e.leave)
		if err := e.moveTo(l); err != nil {
			l.Fail(err)
			return
		}
		main(l)
	}
	err := uv.Run(start)
	if errors.Is(err, libuv.ErrRunning) && !errors.As(err, new(*uv.PanicError)) {
		// The caller is a callback of another loop, and one goroutine cannot run two.
		result := make(chan error, 1)
		go func() {
			err := uv.ErrGoexit
			defer func() { result <- err }()
			err = uv.Run(start)
		}()
		return <-result
	}
	return err
}

// moveTo gives a new loop all that has been waiting for one.
func (e *EventLoop) moveTo(l *uv.Loop) error {
	if e.runtime != nil {
		e.link.Attach(l)
	} else if err := e.newRuntime(l); err != nil {
		return err
	}
	e.resumeTimers(l)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.loop = l
	for range e.jobs.Len() {
		_ = l.Post(e.runNext) // a loop refuses only as it ends, and then the job waits for the next
	}
	if e.stopping {
		_ = l.Post(l.Stop)
	}
	return nil
}

// leave runs as a loop ends.
func (e *EventLoop) leave() {
	for t := e.timers.First(); t != nil; t = t.Next() {
		t.Value.clock.Stop()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.loop = nil
}

func (e *EventLoop) finish() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.running, e.pending = false, e.countPending()
	e.stopped.Broadcast()
}

// Stop stops the loop, after the jobs that [EventLoop.RunOnLoop] has taken, and waits for
// that. Timers stay, and fire after the next start; it returns how many there are, with
// the immediates. It panics if it is called on the loop: use [EventLoop.StopNoWait] there.
func (e *EventLoop) Stop() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.loop.IsCurrent() {
		panic("eventloop: Stop or Terminate was called on the loop, and would wait for itself; use StopNoWait")
	}
	for e.running {
		e.askToStop()
		e.stopped.Wait()
	}
	return e.pending
}

// StopNoWait is [EventLoop.Stop] that does not wait.
func (e *EventLoop) StopNoWait() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.askToStop()
}

func (e *EventLoop) askToStop() {
	if e.loop != nil && !e.stopping {
		_ = e.loop.Post(e.loop.Stop)
	}
	e.stopping = true
}

// Terminate stops the loop, runs the jobs that [EventLoop.RunOnLoop] has taken, and clears
// all timers and immediates. The loop then refuses jobs and timers until it is started
// again. Do not start it meanwhile.
func (e *EventLoop) Terminate() {
	e.Stop()
	e.terminating.Lock()
	defer e.terminating.Unlock()
	e.mu.Lock()
	e.terminated = true
	jobsLeft := e.jobs.Len() > 0
	e.running, e.stopping = jobsLeft, true
	e.mu.Unlock()
	e.clearTimers() // first, so that none fires
	if jobsLeft {
		defer e.clearTimers()
		repanic(e.run(func(*uv.Loop) {}))
	}
}

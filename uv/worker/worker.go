package worker

import (
	"errors"
	"fmt"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
)

// ErrTerminated is the exit of a worker that [Worker.Terminate] ended.
var ErrTerminated = errors.New("worker: terminated")

// A Worker is the parent's view of a worker, which gets messages of type In and sends
// those of type Out. It keeps the parent's loop alive until it exits.
type Worker[In, Out any] struct {
	sender[In]
	inbox     *mailbox[Out]
	thread    *thread
	keepAlive keepAlive
	err       error // of the exit

	onOnline        module.Signal
	onError, onExit events.Emitter[error]
	afterExit       []func()

	// What Wait and Terminate return, once they have been called.
	waited, terminated *uv.Promise[struct{}]
}

// Start runs main on a new loop and thread, as [uv.Run] does with opts. It does not wait:
// if the loop cannot be made, that is the worker's error.
func Start[In, Out any](l *uv.Loop, main func(l *uv.Loop, parent *Port[In, Out]), opts ...uv.Option) *Worker[In, Out] {
	module.Accept(l, "worker.Start", main != nil)
	toWorker, toParent := new(mailbox[In]), new(mailbox[Out])
	toParent.open(l)
	w := &Worker[In, Out]{inbox: toParent}
	w.sender = newSender(l, toWorker, func() {})
	w.keepAlive.set(l, true)
	w.thread = startThread(l, threadSpec{
		opts: opts,
		main: func(own *uv.Loop) {
			wanted := toWorker.open(own)
			if wanted {
				w.post(func() { w.onOnline.Emit(struct{}{}) })
				main(own, newPort(own, toWorker, toParent))
			}
		},
		stop: func() {
			toParent.close()
			own := toWorker.close()
			if own != nil {
				own.Stop()
			}
		},
		done: func(err error) {
			toWorker.close()
			w.post(func() { w.ended(err) })
		},
	})
	return w
}

// StartWith is [Start] with workerData. Like a message, data is not copied.
func StartWith[Data, In, Out any](
	l *uv.Loop, data Data, main func(l *uv.Loop, data Data, parent *Port[In, Out]), opts ...uv.Option,
) *Worker[In, Out] {
	module.Accept(l, "worker.StartWith", main != nil)
	return Start(l, func(l *uv.Loop, parent *Port[In, Out]) { main(l, data, parent) }, opts...)
}

// ended emits the error of a worker whose loop is closed, after its last message, and then has
// its exit emitted.
func (w *Worker[In, Out]) ended(err error) {
	if w.inbox.listening() && w.inbox.held.Len() > 0 { // a late listener is catching up
		w.post(func() { w.ended(err) })
		return
	}
	w.err = err
	w.post(w.exited)                             // a callback of its own, which a panic below does not skip
	failed := err != nil && err != ErrTerminated //nolint:errorlint // a failure may wrap another worker's exit
	if failed && !w.onError.Emit(err) && w.waited == nil {
		panic(fmt.Errorf("a worker with no error listener failed: %w", err))
	}
}

func (w *Worker[In, Out]) exited() {
	w.thread.join()
	w.receiverEnded = true
	w.keepAlive.set(w.loop, false)
	w.settleFlushes()
	for _, settle := range w.afterExit {
		settle()
	}
	w.afterExit = nil
	w.onExit.Emit(w.err)
}

// Send is postMessage. It never waits, and message is not copied.
//
// ready is false once the high-water mark of messages are unread. Nothing is lost by
// sending more, but memory grows: wait for OnDrain or Flush. After an error, which is
// [ErrClosed] unless the call was made off the loop, the message was not sent.
func (w *Worker[In, Out]) Send(message In) (ready bool, err error) { return w.send(message) }

// OnOnline listens for the moment when the worker's function begins.
func (w *Worker[In, Out]) OnOnline(fn func()) (remove func()) {
	return module.ListenFor(w.loop, "worker.OnOnline", &w.onOnline, fn)
}

// OnMessage listens for the worker's messages, starting with those that are waiting. A
// listener gets them all before error and exit, unless it is added after those.
func (w *Worker[In, Out]) OnMessage(fn func(message Out)) (remove func()) {
	return w.inbox.listen(w.loop, fn)
}

// OnError listens for the error that ended the worker's loop, such as a [*uv.PanicError]
// or a [*uv.Rejection]. With no listener and no [Worker.Wait], it is uncaught in the
// parent, as in Node.
func (w *Worker[In, Out]) OnError(fn func(err error)) (remove func()) {
	return module.Listen(w.loop, "worker.OnError", &w.onError, fn)
}

// OnExit listens for the worker's last event, by which its loop is closed. err is nil if
// that ran out of work or stopped itself, and otherwise its error or [ErrTerminated].
func (w *Worker[In, Out]) OnExit(fn func(err error)) (remove func()) {
	return module.Listen(w.loop, "worker.OnExit", &w.onExit, fn)
}

// Wait returns a promise of the exit, which is rejected with that event's error. To
// stop waiting and leave the worker alone, use [uv.Promise.AwaitContext].
func (w *Worker[In, Out]) Wait() *uv.Promise[struct{}] {
	module.Own(w.loop, "worker.Wait")
	if w.waited == nil {
		w.waited = w.promiseExit(func() error { return w.err })
	}
	return w.waited
}

// Terminate stops the worker's loop after its current callback, and refuses further
// messages both ways. The promise is fulfilled at the exit, for which the parent's loop
// stays alive.
//
// Go cannot interrupt a function, so a long one should watch [uv.Loop.Context].
func (w *Worker[In, Out]) Terminate() *uv.Promise[struct{}] {
	module.Own(w.loop, "worker.Terminate")
	if w.terminated == nil {
		w.terminated = w.promiseExit(func() error { return nil })
		w.Ref()
		w.thread.terminate()
	}
	return w.terminated
}

func (w *Worker[In, Out]) promiseExit(outcome func() error) *uv.Promise[struct{}] {
	promise, resolver := uv.WithResolvers[struct{}](w.loop)
	settle := func() { resolver.Settle(struct{}{}, outcome()) }
	if w.receiverEnded {
		settle()
	} else {
		w.afterExit = append(w.afterExit, settle)
	}
	return promise
}

// Ref makes the worker keep the parent's loop alive, as a new one does.
func (w *Worker[In, Out]) Ref() { w.setRef("worker.Ref", true) }

// Unref lets the parent's loop end while the worker runs, which terminates it.
func (w *Worker[In, Out]) Unref() { w.setRef("worker.Unref", false) }

func (w *Worker[In, Out]) setRef(op string, referenced bool) {
	if module.OwnUnlessStopped(w.loop, op) {
		w.keepAlive.set(w.loop, !w.receiverEnded && (referenced || w.terminated != nil))
	}
}

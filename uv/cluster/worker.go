package cluster

import (
	"cmp"
	"errors"
	"net"
	"os"
	"slices"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
	"github.com/go-libuv/libuv/uv/uvexec"
)

// channelGrace is how long a worker's exit waits for the end of its channel, which a
// program that has not joined may have passed on to a child.
const channelGrace = time.Second

// A Worker is a worker process as the primary sees it. It emits online, then listening
// and its messages, then disconnect, and last exit. One that ends before it calls
// [Join] emits only the last two. Its methods belong to the loop.
type Worker struct {
	channel
	primary      *Primary
	id           int
	env          []string
	child        *uvexec.Child
	socketSender socketSender
	bindings     map[uint32]*binding // by the number of the worker's listener
	lastPorts    []endpoint          // where it listened when it left or died

	online, leaving, disconnected bool
	dead, exited                  bool // the process has ended; the exit event has been emitted
	inRestart                     bool // a restart will replace it, or give it up
	exit                          uvexec.Exit

	timeout    *look.Timer           // of the latest wait for it to get ready, or to exit
	retirement *uv.Promise[struct{}] // nil until the primary waits for its exit

	onOnline, onUnlisten, onDisconnect module.Signal
	onListening                        events.Emitter[net.Addr]
	onExit                             events.Emitter[uvexec.Exit]
}

// handleControl acts on a control message from the worker.
func (w *Worker) handleControl(message controlMessage) {
	w.timeout.Progress()
	b := w.bindings[message.Listener]
	switch {
	case message.Act == actOnline:
		w.online = true
		w.onOnline.Emit(struct{}{})
	case message.Act == actBind && !w.leaving: // one that is leaving closes the listener itself
		w.bind(message.Listener, message.Place)
	case message.Act == actLeave:
		w.leave()
	case b == nil:
	case message.Act == actListening:
		b.listening = true
		b.port.dispatch()
		w.onListening.Emit(b.port.addr)
	case message.Act == actUnlisten:
		delete(w.bindings, b.listener)
		b.port.remove(b, false)
		w.onUnlisten.Emit(struct{}{})
	}
}

func (w *Worker) bind(listener uint32, at endpoint) {
	answer := controlMessage{Act: actBound, Listener: listener}
	p, err := w.primary.portAt(at)
	if failure, ok := errors.AsType[*libuv.Error](err); ok {
		answer.Code = failure.Code
		if failure.Cause != nil {
			answer.Cause = failure.Cause.Error()
		}
		w.sendControl(answer)
		return
	}
	w.bindings[listener] = p.add(w, listener)
	if w.primary.config.Policy == RoundRobin {
		answer.Address = p.addr.String()
		w.sendControl(answer)
		return
	}
	// The socket itself is the answer.
	answered := func(taken bool) {
		if !taken {
			answer.Code = libuv.EMFILE
			w.sendControl(answer)
		}
	}
	if !w.socketSender.send(listener, p.handle, answered) {
		answered(false)
	}
}

func (w *Worker) dispatchConnections() {
	for _, b := range w.bindings {
		b.port.dispatch()
	}
}

func (w *Worker) leave() {
	w.leaving = true
	w.dropBindings()
}

func (w *Worker) dropBindings() {
	for _, b := range w.bindings {
		w.lastPorts = append(w.lastPorts, b.port.endpoint)
		b.port.remove(b, true)
	}
	clear(w.bindings)
}

func (w *Worker) channelEnded() {
	w.timeout.Progress()
	w.disconnected = true
	w.dropBindings()
	defer w.emitExitIfDone()
	w.onDisconnect.Emit(struct{}{})
}

func (w *Worker) reaped(exit uvexec.Exit) {
	w.dead, w.exit = true, exit
	look.After(w.loop, channelGrace, func() {
		w.socketSender.close()
		w.stream.Close()
	}).Unref()
	w.emitExitIfDone()
}

func (w *Worker) emitExitIfDone() {
	if !w.dead || !w.disconnected {
		return
	}
	p := w.primary
	w.exited = true
	p.workers = slices.DeleteFunc(p.workers, func(other *Worker) bool { return other == w })
	defer p.onExit.Emit(w)
	w.onExit.Emit(w.exit)
}

// ID returns the worker's number, from 1 up. Any goroutine may call it.
func (w *Worker) ID() int { return w.id }

// Pid returns its process's id. Any goroutine may call it.
func (w *Worker) Pid() int { return w.process().Pid() }

// Disconnect has the worker call [Member.Disconnect], and sends it no more
// connections. As in Node, it waits for as long as that takes. Later calls do nothing.
func (w *Worker) Disconnect() {
	if module.OwnUnlessStopped(w.loop, "cluster.Worker.Disconnect") && !w.leaving && !w.disconnected {
		w.leave()
		w.sendControl(controlMessage{Act: actLeave})
	}
}

// Kill is [uvexec.Child.Kill].
func (w *Worker) Kill(sig os.Signal) error { return w.process().Kill(sig) }

// process gives a zero Worker a zero child, which refuses every call.
func (w *Worker) process() *uvexec.Child { return cmp.Or(w.child, new(uvexec.Child)) }

// Retired is exitedAfterDisconnect: it reports whether the worker was asked to
// disconnect, chose to, or is in the hands of a restart or a shutdown. If not, its exit
// is a death, and the primary may want to replace it.
func (w *Worker) Retired() bool {
	module.Own(w.loop, "cluster.Worker.Retired")
	return w.leaving || w.inRestart || w.primary.shutDown
}

// OnOnline listens for the worker's call of [Join].
func (w *Worker) OnOnline(fn func()) (remove func()) {
	return module.ListenFor(w.loop, "cluster.Worker.OnOnline", &w.onOnline, fn)
}

// OnListening listens for each address that the worker starts to serve.
func (w *Worker) OnListening(fn func(net.Addr)) (remove func()) {
	return module.Listen(w.loop, "cluster.Worker.OnListening", &w.onListening, fn)
}

// OnDisconnect listens for the end of the worker's messages.
func (w *Worker) OnDisconnect(fn func()) (remove func()) {
	return module.ListenFor(w.loop, "cluster.Worker.OnDisconnect", &w.onDisconnect, fn)
}

// OnExit listens for the worker's last event.
func (w *Worker) OnExit(fn func(uvexec.Exit)) (remove func()) {
	return module.Listen(w.loop, "cluster.Worker.OnExit", &w.onExit, fn)
}

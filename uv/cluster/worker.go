package cluster

import (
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
	shares       map[uint32]*share // by the number of the worker's listener

	online, leaving, disconnected bool
	dead, exited                  bool // the second follows the disconnect too
	superseded                    bool // a restart answers for its exit
	exit                          uvexec.Exit

	limit     *look.Timer           // of the latest wait for it to get ready, or to exit
	dismissal *uv.Promise[struct{}] // nil until the primary waits for its exit

	onOnline, onDisconnect module.Signal
	onListening            events.Emitter[net.Addr]
	onExit                 events.Emitter[uvexec.Exit]
}

// handleControl acts on a control from the worker.
func (w *Worker) handleControl(message control) {
	w.limit.Progress()
	s := w.shares[message.Listener]
	switch {
	case message.Act == actOnline:
		w.online = true
		w.onOnline.Emit(struct{}{})
	case message.Act == actBind && !w.leaving: // if it is, it has been told, or knows
		w.bind(message.Listener, message.Place)
	case message.Act == actLeave:
		w.leave()
	case s == nil:
	case message.Act == actListening:
		s.listening = true
		s.port.dispatch()
		w.onListening.Emit(s.port.addr)
	case message.Act == actUnlisten:
		delete(w.shares, s.listener)
		s.port.remove(s, false)
	}
}

func (w *Worker) bind(listener uint32, at endpoint) {
	answer := control{Act: actBound, Listener: listener}
	p, err := w.primary.portAt(at)
	if failure, ok := errors.AsType[*libuv.Error](err); ok {
		answer.Code = failure.Code
		if failure.Cause != nil {
			answer.Cause = failure.Cause.Error()
		}
		w.sendControl(answer)
		return
	}
	w.shares[listener] = p.add(w, listener)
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

func (w *Worker) offerConnections() {
	for _, s := range w.shares {
		s.port.dispatch()
	}
}

func (w *Worker) leave() {
	w.leaving = true
	w.dropShares()
}

func (w *Worker) dropShares() {
	for _, s := range w.shares {
		s.port.remove(s, true)
	}
	clear(w.shares)
}

func (w *Worker) channelEnded() {
	w.limit.Progress()
	w.disconnected = true
	w.dropShares()
	defer w.exitIfOver()
	w.onDisconnect.Emit(struct{}{})
}

func (w *Worker) reaped(exit uvexec.Exit) {
	w.dead, w.exit = true, exit
	look.After(w.loop, channelGrace, func() {
		w.socketSender.close()
		w.stream.Close()
	}).Unref()
	w.exitIfOver()
}

func (w *Worker) exitIfOver() {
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
func (w *Worker) Pid() int { return w.child.Pid() }

// Disconnect has the worker call [Member.Disconnect], and sends it no more
// connections. As in Node, it waits for as long as that takes. Later calls do nothing.
func (w *Worker) Disconnect() {
	if module.OwnUnlessStopped(w.loop, "cluster.Worker.Disconnect") && !w.leaving && !w.disconnected {
		w.leave()
		w.sendControl(control{Act: actLeave})
	}
}

// Kill is [uvexec.Child.Kill].
func (w *Worker) Kill(sig os.Signal) error { return w.child.Kill(sig) }

// Retired is exitedAfterDisconnect: it reports whether the worker was asked to
// disconnect, chose to, or is in the hands of a restart or a shutdown. If not, its exit
// is a death, and the primary may want to replace it.
func (w *Worker) Retired() bool {
	module.Own(w.loop, "cluster.Worker.Retired")
	return w.leaving || w.superseded || w.primary.shutDown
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

package uvproc

import (
	"os"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
)

// A watcher is the one handle that a loop has for a signal, while it has listeners.
type watcher struct {
	handle *handles.Signal
	event  module.Signal
}

type watchers map[os.Signal]*watcher

// OnSignal calls fn each time that the process gets sig, until remove is called or
// the loop ends. Meanwhile the signal's default action is off. As in Node, a
// listener does not keep the loop alive. It has the [uv.Local] values of this call.
//
// It refuses the signals that [handles.Signal.Start] does, such as SIGKILL.
func OnSignal(l *uv.Loop, sig os.Signal, fn func()) (remove func(), err error) {
	return listen(l, "uvproc.OnSignal", sig, fn, false)
}

// OnceSignal is [OnSignal] for a listener that is removed just before its first
// call. If it was the only one, a second Ctrl-C ends the process.
func OnceSignal(l *uv.Loop, sig os.Signal, fn func()) (remove func(), err error) {
	return listen(l, "uvproc.OnceSignal", sig, fn, true)
}

func listen(l *uv.Loop, op string, sig os.Signal, fn func(), once bool) (remove func(), err error) {
	if err := l.Check(op); err != nil {
		return nil, err
	}
	if fn == nil {
		return nil, uverr.Refuse(op, libuv.ErrNilCallback)
	}
	all := uv.Shared[watchers](l)
	var w *watcher
	l.EmptySnapshot().Run(func() { w, err = all.watch(l, sig) })
	if err != nil {
		return nil, err
	}
	var listener events.Listener[struct{}]
	remove = func() {
		if !module.OwnUnlessStopped(l, op) {
			return
		}
		removed := w.event.Off(listener)
		if removed && w.event.Len() == 0 {
			delete(*all, sig)
			uverr.Must(w.handle.Close(nil))
		}
	}
	values := l.Snapshot() // the handle is shared, so it has none
	listener = w.event.On(func(struct{}) {
		if once {
			remove()
		}
		values.Run(fn)
	})
	return remove, nil
}

func (all *watchers) watch(l *uv.Loop, sig os.Signal) (*watcher, error) {
	if w := (*all)[sig]; w != nil {
		return w, nil
	}
	handle, err := handles.NewSignal(l.Raw())
	if err != nil {
		return nil, err
	}
	w := &watcher{handle: handle}
	if err := handle.Start(sig, func(os.Signal) {
		if !l.Stopped() {
			w.event.Emit(struct{}{})
		}
	}); err != nil {
		uverr.Must(handle.Close(nil))
		return nil, err
	}
	uverr.Must(handle.Unref())
	if *all == nil {
		*all = watchers{}
	}
	(*all)[sig] = w
	return w, nil
}

package uvfs

import (
	"cmp"
	"path/filepath"
	"runtime"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
)

// An Event is one change that a [Watcher] saw. A single save may cause several.
type Event struct {
	Op Op
	// Name is relative to the watched folder. For the watched file or folder itself,
	// it is the last element of its name.
	Name string
}

// An Op is the kind of an [Event].
type Op string

// The kinds of event. The first two have Node's names.
const (
	// Renamed says that a name appeared, went, or is now another file.
	Renamed Op = "rename"
	// Changed says that content or attributes changed.
	Changed Op = "change"
	// Missed says that changes came faster than the loop took them, and the system dropped
	// some. The watcher then looks again: it reports each name that has come or gone as
	// Renamed, and every other as Changed. Of a tree on Windows it reports no more.
	Missed Op = "missed"
)

// A Watcher reports changes, and keeps the loop alive until it is closed.
type Watcher struct {
	loop      *uv.Loop
	name      string // absolute, so that it outlasts a change of working directory
	label     string // its last element
	recursive bool
	values    uv.Snapshot // of its maker

	resolved string // name, with no symbolic links
	top      *node  // nil while the name leads nowhere
	guards   guards
	timer    *handles.Timer // for the periodic check; it is what keeps the loop alive
	checking bool
	closed   bool

	onChange events.Emitter[Event]
	onError  events.Emitter[error]
	onClose  module.Signal
}

// Watch is fs.watch: it calls fn for each change to a file, or to the entries of a
// folder. Unlike Node, it follows the name. When that comes to mean another file or
// none, because an editor saves, a folder on the way is made again or a link is swapped,
// it reports [Renamed] for the name and for each entry, old or new, and goes on.
//
// The loop itself lists a folder, so that nothing after the call is missed.
func Watch(l *uv.Loop, name string, fn func(Event)) (*Watcher, error) {
	return watch(l, "uvfs.Watch", name, false, fn)
}

// WatchTree is [Watch] for a folder and all below it, except through symbolic links.
// What a new folder holds already is reported as [Renamed].
func WatchTree(l *uv.Loop, name string, fn func(Event)) (*Watcher, error) {
	return watch(l, "uvfs.WatchTree", name, true, fn)
}

func watch(l *uv.Loop, caller, name string, recursive bool, fn func(Event)) (*Watcher, error) {
	if err := l.Check(caller); err != nil {
		return nil, err
	}
	if fn == nil {
		return nil, uverr.Refuse(caller, libuv.ErrNilCallback)
	}
	if _, err := reqs.Stat(name).Run(); err != nil {
		return nil, pathError("watch", name, err)
	}
	full, err := absolute(name)
	if err != nil {
		return nil, pathError("watch", name, err)
	}
	timer, err := handles.NewTimer(l.Raw())
	if err != nil {
		return nil, pathError("watch", name, err)
	}
	w := &Watcher{loop: l, name: full, label: filepath.Base(filepath.Clean(full)), recursive: recursive, timer: timer}
	w.values = l.Snapshot()
	w.onChange.On(fn)
	if err := cmp.Or(w.attach(true), timer.Start(checkInterval, checkInterval, w.check)); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// absolute does not clean the name, where that would change what .. means after a link.
func absolute(name string) (string, error) {
	if runtime.GOOS == "windows" {
		return filepath.Abs(name)
	}
	if filepath.IsAbs(name) {
		return name, nil
	}
	dir, err := reqs.Realpath(".").Run()
	return within(dir, name), err
}

// OnChange adds another listener for changes.
func (w *Watcher) OnChange(fn func(Event)) (remove func()) {
	return module.Listen(w.loop, "uvfs.Watcher.OnChange", &w.onChange, fn)
}

// OnError listens for the error that closes the watcher, such as a new folder that it
// cannot watch. As in Node, one that nobody listens for is uncaught.
func (w *Watcher) OnError(fn func(err error)) (remove func()) {
	return module.Listen(w.loop, "uvfs.Watcher.OnError", &w.onError, fn)
}

// OnClose listens for the watcher's last event.
func (w *Watcher) OnClose(fn func()) (remove func()) {
	return module.ListenFor(w.loop, "uvfs.Watcher.OnClose", &w.onClose, fn)
}

// Close stops the watcher at once. Later calls do nothing.
func (w *Watcher) Close() {
	if !module.OwnUnlessStopped(w.loop, "uvfs.Watcher.Close") || w.closed {
		return
	}
	w.top.drop()
	w.guards.cancel()
	uverr.Must(w.timer.Close(nil))
	w.closed, w.top, w.guards = true, nil, nil
	w.loop.NextTick(func() { w.onClose.Emit(struct{}{}) })
}

// Ref makes the watcher keep the loop alive, as a new one does.
func (w *Watcher) Ref() { w.setReferenced("uvfs.Watcher.Ref", true) }

// Unref lets the loop end while the watcher is open.
func (w *Watcher) Unref() { w.setReferenced("uvfs.Watcher.Unref", false) }

func (w *Watcher) setReferenced(caller string, referenced bool) {
	module.Own(w.loop, caller)
	if !w.closed {
		core.SetRef(w.timer, referenced)
	}
}

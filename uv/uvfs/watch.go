package uvfs

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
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

// The kinds of event, with Node's names.
const (
	// Renamed says that a name appeared, went, or is now another file.
	Renamed Op = "rename"
	// Changed says that content or attributes changed.
	Changed Op = "change"
)

// A Watcher reports changes, and keeps the loop alive until it is closed.
type Watcher struct {
	loop         *uv.Loop
	name         string // absolute, so that it outlasts a change of working directory
	recursive    bool
	handles      map[*handles.FSEvent]struct{} // nil once closed
	unreferenced bool

	onChange events.Emitter[Event]
	onError  events.Emitter[error]
	onClose  module.Signal
}

// Watch is fs.watch: it calls fn for each change to a file, or to the entries of a
// folder. Unlike Node, it goes on watching a file that an editor has replaced.
func Watch(l *uv.Loop, name string, fn func(Event)) (*Watcher, error) {
	return watch(l, "uvfs.Watch", name, false, fn)
}

// WatchTree is [Watch] for a folder and all below it, except through symbolic links.
// What a new folder holds already is reported as [Renamed]. As in Node, the loop lists
// each folder itself, so that nothing after the call is missed.
func WatchTree(l *uv.Loop, name string, fn func(Event)) (*Watcher, error) {
	return watch(l, "uvfs.WatchTree", name, true, fn)
}

func watch(l *uv.Loop, caller, name string, recursive bool, fn func(Event)) (*Watcher, error) {
	if err := module.Check(l, caller); err != nil {
		return nil, err
	}
	if fn == nil {
		return nil, core.Refuse(caller, libuv.ErrNilCallback)
	}
	resolved, err := reqs.Realpath(name).Run()
	if err != nil {
		return nil, pathError("watch", name, err)
	}
	w := &Watcher{loop: l, name: resolved, recursive: recursive, handles: map[*handles.FSEvent]struct{}{}}
	w.onChange.On(fn)
	info, err := lstat(resolved)
	if err == nil && info.IsDir() {
		_, err = w.watchFolder("", info, nil)
	} else if err == nil {
		err = w.watchFile(filepath.Base(name))
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// start calls onChange until the handle is stopped.
func (w *Watcher) start(name string, tree bool, onChange func(Event)) (*handles.FSEvent, error) {
	handle, err := handles.NewFSEvent(w.loop.Raw())
	if err != nil {
		return nil, pathError("watch", name, err)
	}
	w.handles[handle] = struct{}{}
	core.SetRef(handle, !w.unreferenced)
	err = handle.Start(name, tree, func(entry string, changes handles.Changes, err error) {
		switch {
		case module.Stopped(w.loop):
		case err != nil:
			w.fail(pathError("watch", name, err))
		case changes&handles.Renamed != 0:
			onChange(Event{Renamed, entry})
		default:
			onChange(Event{Changed, entry})
		}
	})
	if errors.Is(err, libuv.ENOSPC) {
		err = refuse(libuv.ENOSPC, "the system's limit on watches is reached; see fs.inotify.max_user_watches")
	}
	if err != nil {
		w.stop(handle)
		return nil, pathError("watch", filepath.Clean(name), err)
	}
	return handle, nil
}

func (w *Watcher) stop(handle *handles.FSEvent) {
	delete(w.handles, handle)
	core.Must(handle.Close(nil))
}

// watchFile also watches the file's folder, to learn when the name is another file.
func (w *Watcher) watchFile(label string) error {
	forward := func(e Event) { w.emit(Event{e.Op, label}) }
	handle, err := w.start(w.name, false, forward)
	if err != nil {
		return err
	}
	_, err = w.start(within(filepath.Dir(w.name), itself), false, func(e Event) {
		if e != (Event{Renamed, filepath.Base(w.name)}) {
			return
		}
		switch replacement, err := w.start(w.name, false, forward); {
		case err == nil:
			w.stop(handle)
			handle = replacement
			forward(e)
		case !errors.Is(err, fs.ErrNotExist):
			w.fail(err)
		}
	})
	if errors.Is(err, fs.ErrPermission) {
		return nil // the file itself can still be watched
	}
	return err
}

func (w *Watcher) emit(e Event) {
	if w.handles != nil && !module.Stopped(w.loop) {
		w.onChange.Emit(e)
	}
}

func (w *Watcher) fail(err error) {
	w.Close()
	module.Fail(&w.onError, err)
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
	if !module.OwnUnlessStopped(w.loop, "uvfs.Watcher.Close") || w.handles == nil {
		return
	}
	for handle := range w.handles {
		w.stop(handle)
	}
	w.handles = nil
	w.loop.NextTick(func() { w.onClose.Emit(struct{}{}) })
}

// Ref makes the watcher keep the loop alive, as a new one does.
func (w *Watcher) Ref() { w.setReferenced("uvfs.Watcher.Ref", true) }

// Unref lets the loop end while the watcher is open.
func (w *Watcher) Unref() { w.setReferenced("uvfs.Watcher.Unref", false) }

func (w *Watcher) setReferenced(caller string, referenced bool) {
	module.Own(w.loop, caller)
	w.unreferenced = !referenced
	for handle := range w.handles {
		core.SetRef(handle, referenced)
	}
}

package uvfs

import (
	"io/fs"
	"path/filepath"
	"time"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/reqs"
)

// checkInterval is how often a watcher looks whether its name is another file. That finds
// what no event tells: a mount, or a change in a folder on the way that cannot be watched.
var checkInterval = 2 * time.Second

// attach watches what the name means now, which may be nothing. It keeps the top node if
// that is the same file, unless afresh. The caller drops one that it has replaced.
func (w *Watcher) attach(afresh bool) error {
	resolved, guards, err := resolve(w.loop, w.name, w.onGuard)
	w.guards.cancel()
	w.guards, w.resolved = guards, resolved
	former := w.top
	if afresh {
		former = nil
	}
	if err != nil {
		w.top = nil
		return pathError("watch", w.name, err)
	}
	w.top, err = w.update(nil, "", former)
	return err
}

// follow moves the watcher to what its name means now, and returns the events for that.
// After missed events it takes nothing that it knew for granted.
func (w *Watcher) follow(missed bool) (events []Event, err error) {
	former := w.top
	err = w.attach(missed)
	if namesNothing(err) {
		err = nil
	}
	if missed {
		events = append(events, Event{Missed, w.label})
	}
	if w.top == former {
		return events, err
	}
	defer former.drop()
	op := Renamed
	if former != nil && w.top != nil && former.events.sameFile(w.top.events) {
		op = Changed
	}
	if op == Renamed || !w.top.info.IsDir() {
		events = append(events, Event{op, w.label})
	}
	return append(events, differences(former, w.top, op)...), err
}

func (w *Watcher) onGuard(e Event) {
	if e.Op != Changed {
		w.report(w.follow(e.Op == Missed))
	}
}

func (w *Watcher) onEvent(n *node, e Event) {
	var found []Event
	var err error
	switch {
	case e.Op == Missed:
		w.report(w.follow(true))
		return
	case e.Name == itself && n != w.top:
		return // its parent tells
	case e.Name == itself:
		if e.Op == Renamed {
			found, err = w.follow(false)
		}
		if len(found) == 0 {
			found = []Event{{e.Op, w.label}}
		}
		w.report(found, err)
		return
	case e.Op == Renamed && n.entries != nil:
		found, err = w.updateEntry(n, e.Name)
	}
	w.report(append([]Event{{e.Op, filepath.Join(n.path, e.Name)}}, found...), err)
}

// check is the periodic look at the name.
func (w *Watcher) check() {
	if w.checking {
		return
	}
	_, err := reqs.Stat(w.name).Start(w.loop.Raw(), func(info fs.FileInfo, err error) {
		w.checking = false
		unchanged := err != nil && w.top == nil || err == nil && w.top != nil && SameFile(info, w.top.info)
		if !unchanged && w.isOpen() {
			w.report(w.follow(false))
		}
	})
	w.checking = err == nil
}

func (w *Watcher) isOpen() bool { return !w.closed && !w.loop.Stopped() }

// report emits each event as a callback of its own, as libuv would. An error closes the
// watcher instead.
func (w *Watcher) report(events []Event, err error) {
	callback := func(fn func()) { (*core.Loop)(w.loop.Raw()).Callback(func() { w.values.Run(fn) }) }
	if err != nil {
		w.Close()
		callback(func() { module.Fail(&w.onError, err) })
	}
	for _, e := range events {
		if w.isOpen() {
			callback(func() { w.onChange.Emit(e) })
		}
	}
}

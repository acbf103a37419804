package uvfs

import (
	"io/fs"
	"maps"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/go-libuv/libuv/reqs"
)

// watchesTrees says that one subscription covers a whole tree. Windows could not remove
// a folder that had its own.
const watchesTrees = runtime.GOOS == "windows"

// A node is a file or a folder that a watcher has subscribed to.
type node struct {
	parent *node
	path   string // from the top
	info   fs.FileInfo
	events *subscription
	// entries has every name in a folder, so that those which go unseen can be reported
	// later. The value is nil unless the entry is a node too.
	entries map[string]*node
	// incomplete says that it was away from its path when an entry was looked for. If it
	// comes back, it has to be listed again.
	incomplete bool
}

// update returns the node for what is at path now, or nil if nothing is. That is former
// if the file is the same. If not, the caller drops former.
func (w *Watcher) update(parent *node, path string, former *node) (*node, error) {
	n, name := &node{parent: parent, path: path}, filepath.Join(w.resolved, path)
	var err error
	n.info, err = reqs.Lstat(name).Run()
	if err == nil {
		tree := w.recursive && watchesTrees && n.info.IsDir()
		n.events, err = subscribe(w.loop, name, tree, func(e Event) { w.onEvent(n, e) })
	}
	switch {
	case err != nil:
		return nil, w.unlessGone(parent, name, err)
	case former != nil && !former.incomplete && former.events.sameFile(n.events):
		n.drop()
		return former, nil
	case !n.info.IsDir() || w.recursive && watchesTrees:
		return n, nil
	}
	return n, w.list(n, name) // after subscribing, so that no entry escapes both
}

func (w *Watcher) list(dir *node, name string) error {
	entries, err := readDir(w.loop, name)
	err = w.unlessGone(dir, name, err)
	dir.entries = make(map[string]*node, len(entries))
	for _, entry := range entries {
		dir.entries[entry.Name()] = nil
		if err == nil && w.recursive && entry.IsDir() {
			dir.entries[entry.Name()], err = w.update(dir, filepath.Join(dir.path, entry.Name()), nil)
		}
	}
	return err
}

// updateEntry follows a name in dir that has come, gone or been replaced. It returns the
// events for what a new folder holds already.
func (w *Watcher) updateEntry(dir *node, entry string) ([]Event, error) {
	path, former := filepath.Join(dir.path, entry), dir.entries[entry]
	name := filepath.Join(w.resolved, path)
	info, err := reqs.Lstat(name).Run()
	if err != nil {
		former.drop()
		delete(dir.entries, entry)
		return nil, w.unlessGone(dir, name, err)
	}
	var now *node
	if w.recursive && info.IsDir() {
		now, err = w.update(dir, path, former)
	}
	dir.entries[entry] = now
	if now == former {
		return nil, err
	}
	former.drop()
	return differences(nil, now, Renamed), err
}

// unlessGone returns the error of looking at a name in dir, unless that is only that the
// name has gone, which an event will say.
func (w *Watcher) unlessGone(dir *node, name string, err error) error {
	if !namesNothing(err) {
		return pathError("watch", name, err)
	}
	for ; dir != nil; dir = dir.parent {
		info, err := reqs.Lstat(filepath.Join(w.resolved, dir.path)).Run()
		if err == nil && SameFile(info, dir.info) {
			break
		}
		dir.incomplete = true
	}
	return nil
}

// drop cancels the subscriptions of n, which may be nil, and of all below it.
func (n *node) drop() {
	if n == nil {
		return
	}
	n.events.cancel()
	for _, below := range n.entries {
		below.drop()
	}
}

// differences returns an event for each name below either node. One that is below both
// gets the kind inBoth.
func differences(before, after *node, inBoth Op) (events []Event) {
	kinds := map[string]Op{}
	note := func(path string) {
		if kinds[path] == "" {
			kinds[path] = Renamed
		} else {
			kinds[path] = inBoth
		}
	}
	before.walk(note)
	after.walk(note)
	for _, path := range slices.Sorted(maps.Keys(kinds)) {
		events = append(events, Event{kinds[path], path})
	}
	return events
}

func (n *node) walk(visit func(path string)) {
	if n == nil {
		return
	}
	for entry, below := range n.entries {
		visit(filepath.Join(n.path, entry))
		below.walk(visit)
	}
}

package uvfs

import (
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/reqs"
)

// libuv names an event of a folder itself after the last element of the watched path.
// With this as that element, it cannot be taken for an entry's.
const itself = "."

// watched is one folder of a watcher, as Linux watches no more than one at a time.
type watched struct {
	path     string // from the top
	info     fs.FileInfo
	handle   *handles.FSEvent
	children map[string]*watched
}

// watchFolder watches before it lists, so that no entry escapes both. It adds what it
// lists to found, unless that is nil.
func (w *Watcher) watchFolder(path string, info fs.FileInfo, found *[]string) (_ *watched, err error) {
	dir, name := &watched{path: path, info: info, children: map[string]*watched{}}, filepath.Join(w.name, path)
	if runtime.GOOS == "windows" { // which watches a whole tree, and could not remove a folder with a watch of its own
		dir.handle, err = w.start(name, w.recursive, w.emit)
		return dir, err
	}
	if dir.handle, err = w.start(within(name, itself), false, func(e Event) { w.inFolder(dir, e) }); err != nil || !w.recursive {
		return dir, err
	}
	entries, err := readDir(w.loop, name)
	for _, entry := range entries {
		if found != nil {
			*found = append(*found, filepath.Join(path, entry.Name()))
		}
		if err == nil && entry.IsDir() {
			err = w.refresh(dir, entry.Name(), found)
		}
	}
	return dir, err
}

// refresh watches the entry anew if it is a folder now, and drops what it was before.
func (w *Watcher) refresh(parent *watched, entry string, found *[]string) error {
	path, former := filepath.Join(parent.path, entry), parent.children[entry]
	delete(parent.children, entry)
	defer w.drop(former) // last, or the system would discard the events that it has queued
	info, err := lstat(filepath.Join(w.name, path))
	if err == nil && info.IsDir() {
		if former != nil && SameFile(former.info, info) && born(former.info) == born(info) {
			found = nil
		}
		parent.children[entry], err = w.watchFolder(path, info, found)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, libuv.ENOTDIR) {
		return nil // it has gone again, and an event will say so
	}
	return err
}

// born tells a new folder from an old one whose inode it has.
func born(info fs.FileInfo) int64 { return info.Sys().(*reqs.FileStat).Born.UnixNano() }

func (w *Watcher) drop(dir *watched) {
	if dir == nil || dir.handle == nil {
		return
	}
	w.stop(dir.handle)
	for _, child := range dir.children {
		w.drop(child)
	}
}

func (w *Watcher) inFolder(dir *watched, e Event) {
	if e.Name == itself {
		if dir.path == "" { // of any other, its parent tells
			w.emit(Event{e.Op, filepath.Base(w.name)})
		}
		return
	}
	var found []string
	if w.recursive && e.Op == Renamed {
		if err := w.refresh(dir, e.Name, &found); err != nil {
			w.fail(err)
		}
	}
	w.emit(Event{e.Op, filepath.Join(dir.path, e.Name)})
	for _, path := range found {
		w.emit(Event{Renamed, path})
	}
}

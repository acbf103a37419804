//go:build !linux

package uvfs

import (
	"io/fs"
	"path/filepath"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

// A subscription passes on the events of one file or folder.
type subscription struct {
	handle *handles.FSEvent
	info   fs.FileInfo
}

// subscribe has notify called for each change to a file, or to a folder's entries, or
// with tree to all below a folder.
func subscribe(l *uv.Loop, name string, tree bool, notify func(Event)) (*subscription, error) {
	info, err := reqs.Lstat(name).Run()
	if err != nil {
		return nil, err
	}
	handle, err := handles.NewFSEvent(l.Raw())
	if err != nil {
		return nil, err
	}
	if info.IsDir() && !watchesTrees {
		name = within(name, itself) // libuv names the folder's own events after the last element
	}
	s := &subscription{handle, info}
	core.SetRef(handle, false)
	err = handle.Start(name, tree, func(entry string, changes handles.Changes, err error) {
		if !info.IsDir() {
			entry = itself
		}
		switch {
		case l.Stopped():
		case err != nil || entry == "": // the handle has failed, or its buffer has overflowed
			notify(Event{Missed, itself})
		case changes&handles.Renamed != 0:
			notify(Event{Renamed, entry})
		default:
			notify(Event{Changed, entry})
		}
	})
	if err != nil {
		s.cancel()
		return nil, err
	}
	return s, nil
}

// sameFile also compares the times of creation, since a new file may reuse an old one's inode.
func (s *subscription) sameFile(other *subscription) bool {
	return SameFile(s.info, other.info) && s.info.Sys().(*reqs.FileStat).Born.Equal(other.info.Sys().(*reqs.FileStat).Born)
}

func (s *subscription) cancel() { uverr.Must(s.handle.Close(nil)) }

// resolve is realpath that also watches the folder which has the file, or would have it,
// and calls notify when that entry changes. The rest of the way is left to the periodic
// check. The caller cancels the guards, even after an error.
func resolve(l *uv.Loop, name string, notify func(Event)) (resolved string, g guards, err error) {
	resolved, err = reqs.Realpath(name).Run()
	if err == nil {
		name = resolved
	}
	parent, parentErr := reqs.Realpath(filepath.Dir(name)).Run()
	if parentErr != nil {
		return resolved, nil, err
	}
	s, guardErr := subscribe(l, parent, false, func(e Event) {
		if e.Name == filepath.Base(name) || e.Op == Missed {
			notify(e)
		}
	})
	if guardErr == nil {
		g = guards{s}
	}
	return resolved, g, err
}

package uvfs

import (
	"container/list"
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/descriptor"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

const (
	contentEvents = unix.IN_ATTRIB | unix.IN_MODIFY
	entryEvents   = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVED_FROM | unix.IN_MOVED_TO
	selfEvents    = unix.IN_DELETE_SELF | unix.IN_MOVE_SELF
)

// anyName is the filter of a subscription that wants every event.
const anyName = ""

var errTooManyWatches = refuse(libuv.ENOSPC, "the system's limit on watches is reached; see fs.inotify.max_user_watches")

// inotify is a loop's queue of changes. It is used in place of uv_fs_event_t, which
// discards the kernel's word that the queue has overflowed.
type inotify struct {
	loop    *uv.Loop
	fd      int // the poll handle's, which the end of the loop closes
	buffer  []byte
	watches map[int32]watchList
}

// A watchList is the subscriptions on one file, by the name that they want events for.
type watchList map[string]*list.List

// A subscription passes on the events of one file or folder.
type subscription struct {
	queue  *inotify
	watch  int32
	filter string
	place  *list.Element // nil once it is cancelled
	notify func(Event)
}

// subscribe has notify called for each change to a file, or to a folder's entries.
func subscribe(l *uv.Loop, name string, _ bool, notify func(Event)) (*subscription, error) {
	return addWatch(l, name, contentEvents|entryEvents|selfEvents, anyName, notify)
}

func addWatch(l *uv.Loop, name string, mask uint32, filter string, notify func(Event)) (*subscription, error) {
	q := uv.Shared[inotify](l)
	if err := q.open(l); err != nil {
		return nil, err
	}
	watch, err := unix.InotifyAddWatch(q.fd, name, mask|unix.IN_MASK_ADD|unix.IN_DONT_FOLLOW)
	if errors.Is(err, unix.ENOSPC) {
		return nil, errTooManyWatches
	} else if err != nil {
		return nil, fromSystem(err)
	}
	s := &subscription{queue: q, watch: int32(watch), filter: filter, notify: notify}
	if q.watches[s.watch] == nil {
		q.watches[s.watch] = watchList{}
	}
	byName := q.watches[s.watch]
	if byName[filter] == nil {
		byName[filter] = list.New()
	}
	s.place = byName[filter].PushBack(s)
	return s, nil
}

// sameFile is exact, even where a new file has the inode of an old one.
func (s *subscription) sameFile(other *subscription) bool { return s.watch == other.watch }

func (s *subscription) cancel() {
	q, byName := s.queue, s.queue.watches[s.watch]
	byName[s.filter].Remove(s.place)
	s.place = nil
	if byName[s.filter].Len() == 0 {
		delete(byName, s.filter)
	}
	if len(byName) > 0 {
		return
	}
	delete(q.watches, s.watch)
	if !q.loop.Stopped() { // or the descriptor may be closed
		_, _ = unix.InotifyRmWatch(q.fd, uint32(s.watch)) // fails if the file has gone
	}
}

func (q *inotify) open(l *uv.Loop) error {
	if q.loop != nil {
		return nil
	}
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return fromSystem(err)
	}
	file, _ := reqs.NewFile(descriptor.Surrendered(fd), "inotify") // fails only to duplicate
	defer func() { _ = file.Close().Run() }()
	var poll *handles.Poll
	l.EmptySnapshot().Run(func() { poll, err = handles.NewPoll(l.Raw(), file) }) // it outlives its first watcher
	if err != nil {
		return err
	}
	polled, err := poll.Fileno()
	if err == nil {
		err = poll.Start(handles.Readable, func(handles.Events, error) { q.read() })
	}
	if err != nil {
		uverr.Must(poll.Close(nil))
		return err
	}
	core.SetRef(poll, false)
	*q = inotify{loop: l, fd: int(polled), buffer: make([]byte, 16<<10), watches: map[int32]watchList{}}
	return nil
}

// read delivers the events that are queued now. Those that their listeners cause wait
// for the next turn, so that they cannot starve the loop.
func (q *inotify) read() {
	left, _ := unix.IoctlGetInt(q.fd, unix.TIOCINQ)
	for left > 0 && !q.loop.Stopped() {
		n, err := unix.Read(q.fd, q.buffer)
		if err != nil {
			return
		}
		left -= n
		for records := q.buffer[:n]; len(records) > 0; {
			var header unix.InotifyEvent
			_, _ = binary.Decode(records, binary.NativeEndian, &header)
			records = records[unix.SizeofInotifyEvent:]
			q.deliver(header.Wd, header.Mask, unix.ByteSliceToString(records[:header.Len]))
			records = records[header.Len:]
		}
	}
}

func (q *inotify) deliver(watch int32, mask uint32, name string) {
	event := Event{Changed, name}
	if name == "" {
		event.Name = itself
	}
	if mask&^contentEvents != 0 { // as libuv has it
		event.Op = Renamed
	}
	var audience []*subscription
	if mask&unix.IN_Q_OVERFLOW != 0 {
		event.Op = Missed
		for _, watch := range slices.Sorted(maps.Keys(q.watches)) {
			audience = q.watches[watch].appendTo(audience, slices.Collect(maps.Keys(q.watches[watch]))...)
		}
	} else {
		audience = q.watches[watch].appendTo(nil, anyName, event.Name)
	}
	for _, s := range audience {
		if s.place != nil && !q.loop.Stopped() {
			s.notify(event)
		}
	}
}

func (w watchList) appendTo(audience []*subscription, filters ...string) []*subscription {
	for _, filter := range filters {
		if w[filter] == nil {
			continue
		}
		for e := w[filter].Front(); e != nil; e = e.Next() {
			audience = append(audience, e.Value.(*subscription))
		}
	}
	return audience
}

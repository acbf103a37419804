package uv

import (
	"container/heap"
	"maps"
	"math"
	"slices"
	"time"
)

// millis is a moment on the loop's clock.
type millis int64

const never millis = math.MaxInt64

// duration gives the longest Duration for an m that is too long for one.
func (m millis) duration() time.Duration {
	if m > millis(math.MaxInt64/time.Millisecond) {
		return math.MaxInt64
	}
	return time.Duration(m) * time.Millisecond
}

// timers keeps, as Node does, one FIFO list for each delay, and the lists in a
// heap by expiry. One libuv timer serves them all.
type timers struct {
	byDelay    map[millis]*timerList
	byExpiry   listHeap
	recent     [64]*timerList // a cache of byDelay, by the delay's low bits
	dormant    *timerList     // dropped but still in byDelay, as its delay tends to recur
	unused     []timerList
	lastID     uint64
	referenced int
	leftBehind int    // at most so many lists are empty
	repeating  *Timer // the last interval to fire, which is in no list while it does

	clock
	lastRead  millis
	scheduled millis // the expiry that due was set for
	due       millis // when the libuv timer should fire
	moved     bool   // libuv has yet to hear of due
}

type timerList struct {
	ring     Timer // the sentinel: its next is the first timer
	expiry   millis
	id       uint64 // breaks ties; zero once dropped
	position int
	delay    millis
}

const (
	listsPerAllocation = 8
	listsAlwaysKept    = 256
)

func (s *timers) init() {
	s.byDelay = map[millis]*timerList{}
	s.scheduled, s.due = never, never
	s.clock = realClock()
}

func (s *timers) readClock() millis {
	s.lastRead = s.now()
	return s.lastRead
}

func (s *timers) isDue() bool { return s.due != never && s.due <= s.now() }

func (s *timers) schedule(expiry, due millis) { s.scheduled, s.due, s.moved = expiry, due, true }

func (s *timers) beginPass() { s.scheduled, s.due = never, never }

func (s *timers) endPass() {
	if list := s.dueList(never); list != nil {
		s.schedule(list.expiry, max(list.expiry, s.lastRead+1))
	}
}

// dueList returns the earliest list, if it expires by then.
func (s *timers) dueList(by millis) *timerList {
	if len(s.byExpiry) == 0 || s.byExpiry[0].expiry > by {
		return nil
	}
	return s.byExpiry[0]
}

func (s *timers) find(delay millis) *timerList {
	cached := &s.recent[uint(delay)%uint(len(s.recent))]
	if *cached == nil || (*cached).delay != delay {
		*cached = s.byDelay[delay]
	}
	return *cached
}

// insert puts t at the back of its list.
func (s *timers) insert(t *Timer, start millis) {
	delay := t.delay()
	list := s.find(delay)
	if list == nil || list.id == 0 {
		list = s.open(list, delay, start+delay)
	}
	t.unlink()
	t.start = start
	t.prev, t.next = list.ring.prev, &list.ring
	t.prev.next, t.next.prev = t, t
}

// open starts a list. list is the dormant one if that has this delay.
func (s *timers) open(list *timerList, delay millis, expiry millis) *timerList {
	if list == nil {
		list = s.recycle()
		list.delay, s.byDelay[delay] = delay, list
	}
	s.dormant = nil
	s.lastID++
	list.id, list.expiry = s.lastID, expiry
	heap.Push(&s.byExpiry, list)
	if expiry < s.scheduled {
		s.schedule(expiry, expiry)
	}
	return list
}

func (s *timers) recycle() *timerList {
	if list := s.dormant; list != nil {
		s.forget(list)
		return list
	}
	if len(s.unused) == 0 {
		s.unused = make([]timerList, listsPerAllocation)
	}
	list := &s.unused[0]
	s.unused = s.unused[1:]
	list.ring.prev, list.ring.next = &list.ring, &list.ring
	return list
}

func (s *timers) delayList(list *timerList, expiry millis) {
	s.lastID++
	list.id, list.expiry = s.lastID, expiry
	heap.Fix(&s.byExpiry, list.position)
}

func (s *timers) dropIfEmpty(delay millis) {
	if list := s.find(delay); list != nil && list.id != 0 && list.first() == nil {
		s.drop(list)
	}
}

// noteLeftBehind follows the stop of an unreferenced timer. Node keeps its list
// until that expires, even if it is empty, which shows in the order of overdue
// timers. So do we, until there are very many.
func (s *timers) noteLeftBehind() {
	s.leftBehind++
	if s.leftBehind < len(s.byExpiry)/2 || len(s.byExpiry) <= listsAlwaysKept {
		return
	}
	s.leftBehind = 0
	for _, list := range slices.Clone(s.byExpiry) {
		if list.first() == nil {
			s.drop(list)
		}
	}
}

func (s *timers) drop(list *timerList) {
	heap.Remove(&s.byExpiry, list.position)
	if s.dormant != nil {
		s.forget(s.dormant)
	}
	list.id, s.dormant = 0, list
	if cap(s.byExpiry) > listsAlwaysKept && len(s.byExpiry) < cap(s.byExpiry)/8 {
		s.byExpiry = append(listHeap(nil), s.byExpiry...)
		s.byDelay = maps.Collect(maps.All(s.byDelay))
	}
}

func (s *timers) forget(list *timerList) {
	delete(s.byDelay, list.delay)
	list.delay = 0 // so that the cache misses
}

func (list *timerList) first() *Timer {
	if list.ring.next == &list.ring {
		return nil
	}
	return list.ring.next
}

func (t *Timer) unlink() {
	if t.next != nil {
		t.prev.next, t.next.prev = t.next, t.prev
		t.prev, t.next = nil, nil
	}
}

// listHeap implements [heap.Interface].
type listHeap []*timerList

func (h *listHeap) Len() int { return len(*h) }

func (h *listHeap) Less(i, j int) bool {
	a, b := (*h)[i], (*h)[j]
	return a.expiry < b.expiry || a.expiry == b.expiry && a.id < b.id
}

func (h *listHeap) Swap(i, j int) {
	lists := *h
	lists[i], lists[j] = lists[j], lists[i]
	lists[i].position, lists[j].position = i, j
}

func (h *listHeap) Push(value any) {
	list := value.(*timerList)
	list.position = len(*h)
	*h = append(*h, list)
}

func (h *listHeap) Pop() any {
	last := len(*h) - 1
	list := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]
	return list
}

package uv

import (
	"iter"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/probe"
)

func (in *inside) Resources() iter.Seq[probe.Resource] {
	return func(yield func(probe.Resource) bool) {
		for _, kind := range []iter.Seq[probe.Resource]{in.objects, in.timers.all, in.immediates.all, in.inbox.all, in.tasks.all} {
			for resource := range kind {
				resource.Origin = in.origins.Of(resource.Key)
				if !yield(resource) {
					return
				}
			}
		}
	}
}

func (in *inside) Work() iter.Seq[probe.Key] {
	return func(yield func(probe.Key) bool) {
		for object := range in.core.Objects() {
			child, _ := object.Handle.(*handles.Process)
			if (object.Handle == nil || child != nil && !child.IsClosing()) && !yield(probe.Key(object)) {
				return
			}
		}
		for h := range in.inbox.holders.All() {
			if h.kind != probe.Started && !yield(probe.Key(h)) {
				return
			}
		}
	}
}

func (in *inside) objects(yield func(probe.Resource) bool) {
	for object := range in.core.Objects() {
		if object.Hidden {
			continue
		}
		r := probe.Resource{Key: probe.Key(object), Kind: object.Kind()}
		r.Handle, _ = object.Handle.(libuv.Handle)
		r.KeepsAlive = r.Handle == nil || r.Handle.IsClosing() || r.Handle.IsActive() && r.Handle.HasRef()
		if !yield(r) {
			return
		}
	}
	for _, h := range in.core.ForeignHandles() {
		if !yield(probe.Resource{Key: h.Ptr(), Kind: h.Kind() + " of C", KeepsAlive: h.KeepsAlive()}) {
			return
		}
	}
}

func (s *timers) all(yield func(probe.Resource) bool) {
	now := s.now()
	describe := func(t *Timer) probe.Resource {
		r := probe.Resource{
			Key: probe.Key(t), Kind: probe.Timeout, KeepsAlive: t.is(referenced), Code: probe.CodeOf(t.fn),
			Delay: t.delay().duration(), Due: max(t.start+t.delay()-now, 0).duration(),
		}
		if t.is(repeats) {
			r.Kind = probe.Interval
		}
		return r
	}
	if t := s.repeating; t != nil && t.is(live) && t.next == nil && !yield(describe(t)) {
		return
	}
	for _, list := range s.byExpiry {
		for t := list.ring.next; t != &list.ring; t = t.next {
			if !yield(describe(t)) {
				return
			}
		}
	}
}

func (q *immediates) all(yield func(probe.Resource) bool) {
	block := q.head
	for n := q.popped; n != q.pushed; n++ {
		i := &block.items[n%immediatesPerBlock]
		if i.fn != nil && !yield(probe.Resource{Key: probe.Key(i), Kind: probe.Immediate, KeepsAlive: i.referenced, Code: probe.CodeOf(i.fn)}) {
			return
		}
		if (n+1)%immediatesPerBlock == 0 {
			block = block.next
		}
	}
}

func (in *inbox) all(yield func(probe.Resource) bool) {
	if in.heldHere && !yield(probe.Resource{Key: probe.Key(&in.heldHere), Kind: probe.Post, KeepsAlive: true}) {
		return
	}
	for h := range in.holders.All() {
		if !yield(probe.Resource{Key: probe.Key(h), Kind: h.kind, KeepsAlive: true, Code: h.code}) {
			return
		}
	}
}

func (s *tasks) all(yield func(probe.Resource) bool) {
	for e := s.busy.Last(); e != nil; e = e.Prev() {
		w := e.Value
		if !yield(probe.Resource{Key: probe.Key(w.task), Kind: probe.Task, KeepsAlive: w.holding, Code: w.code, Goroutine: w.goroutine}) {
			return
		}
	}
}

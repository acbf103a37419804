package uv

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/go-libuv/libuv/internal/queue"
)

// outlasts reports whether ctx cannot end while the loop still runs callbacks.
func (l *Loop) outlasts(ctx context.Context) bool {
	if l.ownContext(ctx) != nil {
		return false
	}
	done := ctx.Done()
	return done == nil || done == l.life.ctx.Done()
}

// watches is all that waits on a loop for a context to end.
//
// A context of the loop says when it is cancelled. Any other tells only a new
// goroutine, some time later and in no order. So whenever the loop hears of one such
// context, or is about to prefer another event to it, it asks all those that have
// been waited for longer, and wakes their watchers together.
type watches struct {
	serial    uint64                          // of the last watch
	groups    map[<-chan struct{}]*watchGroup // but for those that a context of the loop keeps for itself
	most      int                             // that the map has held; it never shrinks by itself
	foreign   queue.List[*watchGroup]         // those that may end unannounced, oldest first
	announced queue.List[*watchGroup]         // the rest
}

const groupsAlwaysKept = 256

// A watch is one wait for a context. The zero value is stopped.
type watch struct {
	group   *watchGroup // nil unless it is waiting
	place   queue.Element[*watch]
	serial  uint64
	watcher watcher
}

// A watcher is told that its context has ended. It must not run users' code.
type watcher interface{ contextEnded() }

type watcherFunc func()

func (fn watcherFunc) contextEnded() { fn() }

// A watchGroup is the watches of one context of the loop, or of the contexts that share a
// Done channel. It is open while it has any.
type watchGroup struct {
	loop    *Loop
	ctx     context.Context
	done    <-chan struct{} // its key in the map, or nil
	since   uint64          // the serial of its first watch
	watches queue.List[*watch]

	// The nearest context of the loop at or above ctx, and the group's place in the
	// list of that one and of each above it.
	nearest   *loopContext
	places    []queue.Element[*watchGroup]
	fewPlaces [2]queue.Element[*watchGroup] // spare most groups an allocation

	place      queue.Element[*watchGroup] // among the foreign or the announced
	unregister func() bool                // nil unless it is foreign
}

// start has the watcher told when ctx ends, unless that cannot happen in time.
func (w *watch) start(ctx context.Context, l *Loop, watcher watcher) {
	if l.outlasts(ctx) || l.life.stage == closing {
		return
	}
	all := &l.watches
	all.serial++
	group := l.groupFor(ctx)
	w.group, w.serial, w.watcher, w.place.Value = group, all.serial, watcher, w
	group.watches.Push(&w.place)
}

func (w *watch) stop() {
	group := w.group
	if group == nil {
		return
	}
	w.group, w.watcher = nil, nil
	group.watches.Remove(&w.place)
	if group.watches.First() == nil {
		group.close()
	}
}

// stopUnlessEnded is for the event that competes with the context. If the context
// has ended first, its watchers are told now, and the result is false.
func (w *watch) stopUnlessEnded() (stopped bool) {
	if group := w.group; group != nil && group.ended() {
		group.wake()
		return false
	}
	w.stop()
	return true
}

// groupFor returns an open group for a new watch of ctx.
func (l *Loop) groupFor(ctx context.Context) *watchGroup {
	if c := l.ownContext(ctx); c != nil {
		if c.ownGroup == nil {
			c.ownGroup = &watchGroup{loop: l, ctx: c, nearest: c}
		}
		if c.ownGroup.watches.First() == nil {
			c.ownGroup.open(c.foreign)
		}
		return c.ownGroup
	}
	all, done := &l.watches, ctx.Done()
	if all.groups[done] == nil {
		if all.groups == nil {
			all.groups = map[<-chan struct{}]*watchGroup{}
		}
		g := &watchGroup{loop: l, ctx: ctx, done: done, nearest: l.contextAbove(ctx)}
		g.open(!g.nearest.announcesEndOf(ctx))
		all.groups[done] = g
		all.most = max(all.most, len(all.groups))
	}
	return all.groups[done]
}

func (g *watchGroup) open(foreign bool) {
	all := &g.loop.watches
	g.since, g.place.Value = all.serial, g
	if g.nearest != nil && g.places == nil {
		count := int(g.nearest.depth) + 1
		g.places = slices.Grow(g.fewPlaces[:0], count)[:count]
	}
	for c := g.nearest; c != nil; c = c.above {
		g.places[c.depth].Value = g
		c.groups.Push(&g.places[c.depth])
	}
	if foreign {
		all.foreign.Push(&g.place)
		g.unregister = context.AfterFunc(g.ctx, func() { g.loop.post(g.wake) })
	} else {
		all.announced.Push(&g.place)
	}
}

func (g *watchGroup) close() {
	all := &g.loop.watches
	if g.done != nil {
		delete(all.groups, g.done)
	}
	if all.most > groupsAlwaysKept && len(all.groups) < all.most/8 {
		all.groups, all.most = maps.Collect(maps.All(all.groups)), len(all.groups)
	}
	for c := g.nearest; c != nil; c = c.above {
		c.groups.Remove(&g.places[c.depth])
	}
	if g.unregister != nil {
		g.unregister()
		all.foreign.Remove(&g.place)
	} else {
		all.announced.Remove(&g.place)
	}
}

func (g *watchGroup) ended() bool {
	g.nearest.catchUp()
	return g.ctx.Err() != nil
}

// wake tells the watchers of g, whose context has ended, and of the contexts that the
// same cancel may have ended and that were waited for earlier.
func (g *watchGroup) wake() {
	if g.watches.First() == nil {
		return
	}
	ended := []*watchGroup{g}
	for c := g.nearest; c != nil && c.Err() != nil; c = c.above {
		ended = c.appendEndedGroups(ended)
	}
	if g.unregister != nil {
		newest := slices.MaxFunc(ended, func(a, b *watchGroup) int { return cmp.Compare(a.lastSerial(), b.lastSerial()) })
		ended = append(ended, g.loop.endedGroups(newest.lastSerial())...)
	}
	wakeGroups(ended)
}

func (g *watchGroup) lastSerial() uint64 { return g.watches.Last().Value.serial }

const everyWatch = math.MaxUint64

// endedGroups returns the foreign groups that have ended, among those that began by
// the given serial or before a watch of another in the result.
func (l *Loop) endedGroups(serial uint64) (ended []*watchGroup) {
	for e := l.watches.foreign.First(); e != nil && e.Value.since <= serial; e = e.Next() {
		if g := e.Value; g.ended() {
			ended, serial = append(ended, g), max(serial, g.lastSerial())
		}
	}
	return ended
}

// wakeGroups tells their watchers, once each, in the order that they began to wait.
func wakeGroups(groups []*watchGroup) {
	all := make([]*watch, 0, 8)
	for _, g := range groups {
		for e := g.watches.First(); e != nil; e = e.Next() {
			all = append(all, e.Value)
		}
	}
	slices.SortFunc(all, func(a, b *watch) int { return cmp.Compare(a.serial, b.serial) })
	for _, w := range all {
		if watcher := w.watcher; watcher != nil {
			w.stop()
			watcher.contextEnded()
		}
	}
}

// forgetWatches leaves nothing with the contexts that outlive the loop.
func (l *Loop) forgetWatches() {
	for _, groups := range []*queue.List[*watchGroup]{&l.watches.foreign, &l.watches.announced} {
		for groups.First() != nil {
			groups.First().Value.watches.First().Value.stop()
		}
	}
}

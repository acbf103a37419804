package uv

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/internal/uverr"
)

// OnDone is [context.AfterFunc] for the loop: fn runs as a microtask, with ctx's
// cause, once ctx has ended, unless stop is called first. It takes its place among
// the tasks that wait for ctx, in the order that they began.
//
// It does not keep the loop alive, and leaves nothing with ctx once the loop has
// ended. fn is not called for that end: see [Loop.AddCleanup].
func (l *Loop) OnDone(ctx context.Context, fn func(cause error)) (stop func()) {
	const op = "uv.OnDone"
	l.accept(op, fn != nil)
	insist(ctx != nil, op, uverr.ErrNilContext)
	if l.outlasts(ctx) {
		return func() {}
	}
	return l.startOnDone(ctx, op, fn)
}

// startOnDone is apart so that only this path moves fn to the heap.
func (l *Loop) startOnDone(ctx context.Context, op string, fn func(cause error)) (stop func()) {
	call := l.inScope(funcJob(func() {
		if fn != nil {
			fn(context.Cause(ctx))
		}
	}))
	w := new(watch)
	w.start(ctx, l, watcherFunc(func() { l.microtasks.Push(call) }))
	if ctx.Err() != nil {
		w.stopUnlessEnded()
	}
	return func() {
		if l.ownUnlessStopped(op) {
			w.stop()
			fn = nil
		}
	}
}

// outlasts reports whether ctx cannot end while the loop still runs callbacks.
func (l *Loop) outlasts(ctx context.Context) bool {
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
	serial  uint64 // of the last watch
	groups  map[<-chan struct{}]*watchGroup
	most    int                     // that the map has held; it never shrinks by itself
	foreign queue.List[*watchGroup] // those that may end unannounced, oldest first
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

// A watchGroup is the watches of the contexts that share a Done channel.
type watchGroup struct {
	loop    *Loop
	ctx     context.Context
	since   uint64 // the serial of its first watch
	watches queue.List[*watch]

	// The nearest context of the loop at or above ctx, and the group's place in the
	// list of that one and of each above it.
	nearest *loopContext
	places  []queue.Element[*watchGroup]

	// Only if it is foreign.
	place      queue.Element[*watchGroup]
	unregister func() bool
}

// start has the watcher told when ctx ends, unless that cannot happen in time.
func (w *watch) start(ctx context.Context, l *Loop, watcher watcher) {
	if l.outlasts(ctx) || l.life.stage == closing {
		return
	}
	all := &l.watches
	all.serial++
	group := all.groups[ctx.Done()]
	if group == nil {
		group = l.newWatchGroup(ctx)
	}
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

func (l *Loop) newWatchGroup(ctx context.Context) *watchGroup {
	all := &l.watches
	g := &watchGroup{loop: l, ctx: ctx, since: all.serial, nearest: l.contextAbove(ctx)}
	if all.groups == nil {
		all.groups = map[<-chan struct{}]*watchGroup{}
	}
	all.groups[ctx.Done()] = g
	all.most = max(all.most, len(all.groups))
	if g.nearest != nil {
		g.places = make([]queue.Element[*watchGroup], g.nearest.depth+1)
	}
	for c := g.nearest; c != nil; c = c.above {
		g.places[c.depth].Value = g
		c.groups.Push(&g.places[c.depth])
	}
	if !g.nearest.announcesEndOf(ctx) {
		g.place.Value = g
		all.foreign.Push(&g.place)
		g.unregister = context.AfterFunc(ctx, func() { l.post(g.wake) })
	}
	return g
}

func (g *watchGroup) close() {
	all := &g.loop.watches
	delete(all.groups, g.ctx.Done())
	if all.most > groupsAlwaysKept && len(all.groups) < all.most/8 {
		all.groups, all.most = maps.Collect(maps.All(all.groups)), len(all.groups)
	}
	for c := g.nearest; c != nil; c = c.above {
		c.groups.Remove(&g.places[c.depth])
	}
	if g.unregister != nil {
		g.unregister()
		all.foreign.Remove(&g.place)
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
	for c := g.nearest; c != nil && isClosed(c.Context.Done()); c = c.above {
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
	var all []*watch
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
	for _, g := range slices.Collect(maps.Values(l.watches.groups)) {
		for g.watches.First() != nil {
			g.watches.First().Value.stop()
		}
	}
}

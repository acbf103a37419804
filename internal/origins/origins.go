// Package origins records the line of users' code that created each of a loop's resources.
package origins

import (
	"iter"
	"runtime"

	"github.com/go-libuv/libuv/internal/probe"
)

// A Tracker is the [probe.Observer] that knows where resources were created.
//
// It is never told that one has gone, which would cost every loop a check. So it keeps their
// addresses, which keep nothing from the collector, and sweeps out the dead ones as they pile
// up. A new resource at an old address replaces the entry.
type Tracker struct {
	live    iter.Seq[probe.Resource]
	places  map[uintptr]*probe.Place
	sweepAt int
	frames  map[uintptr]*probe.Place // by return address; nil if it is not users'
	cause   *probe.Place             // the origin of the resource that is calling back
}

const (
	minSweep  = 1024
	maxFrames = 64
)

// callbackBase stands for the frame below which a stack is that of uv.Run's
// caller.
var callbackBase = new(probe.Place)

// New returns an empty record of the resources that live yields.
func New(live iter.Seq[probe.Resource]) *Tracker {
	return &Tracker{live: live, places: map[uintptr]*probe.Place{}, frames: map[uintptr]*probe.Place{}, sweepAt: minSweep}
}

// Record notes the innermost line of users' code on the stack. Where there is
// none, as for a socket that a server accepts, the resource takes the origin of
// the running task, which may be nil, or else of the resource that called back.
func (t *Tracker) Record(resource, task probe.Key) {
	place := t.caller()
	if place == nil {
		place = t.places[uintptr(task)]
	}
	if place == nil {
		place = t.cause
	}
	if len(t.places) >= t.sweepAt {
		t.sweep()
	}
	t.places[uintptr(resource)] = place
}

// Revive is [Tracker.Record] for a resource that may have been swept.
func (t *Tracker) Revive(resource, task probe.Key) {
	if t.places[uintptr(resource)] == nil {
		t.Record(resource, task)
	}
}

// Of returns the origin of a resource, or nil. t may be nil too.
func (t *Tracker) Of(resource probe.Key) *probe.Place {
	if t == nil {
		return nil
	}
	return t.places[uintptr(resource)]
}

func (t *Tracker) caller() *probe.Place {
	var stack [maxFrames]uintptr
	for _, address := range stack[:runtime.Callers(3, stack[:])] {
		place, known := t.frames[address]
		if !known {
			place = classify(address)
			t.frames[address] = place
		}
		if place == callbackBase {
			break
		}
		if place != nil {
			return place
		}
	}
	return nil
}

func classify(address uintptr) *probe.Place {
	frame, _ := runtime.CallersFrames([]uintptr{address}).Next()
	place := probe.Place{Function: frame.Function, File: frame.File, Line: frame.Line}
	switch {
	case frame.Function == "runtime.cgocallback":
		return callbackBase
	case place.IsUsers():
		return &place
	}
	return nil
}

func (t *Tracker) sweep() {
	kept := map[uintptr]*probe.Place{}
	for resource := range t.live {
		kept[uintptr(resource.Key)] = resource.Origin
	}
	t.places, t.sweepAt = kept, 2*len(kept)+minSweep
}

// Follow makes a resource the cause of what the current callback creates.
func (t *Tracker) Follow(resource probe.Key) { t.cause = t.places[uintptr(resource)] }

// Begin implements [probe.Observer]. A checkpoint keeps the cause of its callback.
func (t *Tracker) Begin(callback probe.Callback) {
	if callback.Queue < probe.TickQueue {
		t.cause = callback.Origin
	}
}

// Pause implements [probe.Observer].
func (*Tracker) Pause() {}

// End implements [probe.Observer].
func (*Tracker) End() {}

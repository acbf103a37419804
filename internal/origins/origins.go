// Package origins records the line of users' code that created each of a loop's resources.
package origins

import (
	"iter"
	"runtime"

	"github.com/go-libuv/libuv/internal/probe"
)

// A Tracker is the [probe.Observer] that knows where resources were created.
//
// It is never told that one has gone, which would cost every loop a check. It
// keeps addresses, which pin nothing, and sweeps them as they pile up. A new
// resource at an old address replaces the entry.
type Tracker struct {
	live    iter.Seq[probe.Resource]
	places  map[uintptr]*probe.Place
	sweepAt int
	frames  map[uintptr]*probe.Place // by return address; nil if it is not users'
	cause   *probe.Place             // the origin of the resource that is calling back
}

const (
	minSweep    = 1024
	framesAsked = 64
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
func (o *Tracker) Record(resource, task probe.Key) {
	place := o.caller()
	if place == nil {
		place = o.places[uintptr(task)]
	}
	if place == nil {
		place = o.cause
	}
	if len(o.places) >= o.sweepAt {
		o.sweep()
	}
	o.places[uintptr(resource)] = place
}

// Revive is [Tracker.Record] for a resource that may have been swept.
func (o *Tracker) Revive(resource, task probe.Key) {
	if o.places[uintptr(resource)] == nil {
		o.Record(resource, task)
	}
}

// Of returns the origin of a resource, or nil. o may be nil too.
func (o *Tracker) Of(resource probe.Key) *probe.Place {
	if o == nil {
		return nil
	}
	return o.places[uintptr(resource)]
}

func (o *Tracker) caller() *probe.Place {
	var stack [framesAsked]uintptr
	for _, address := range stack[:runtime.Callers(3, stack[:])] {
		place, known := o.frames[address]
		if !known {
			place = classify(address)
			o.frames[address] = place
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

func (o *Tracker) sweep() {
	kept := map[uintptr]*probe.Place{}
	for resource := range o.live {
		kept[uintptr(resource.Key)] = resource.Origin
	}
	o.places, o.sweepAt = kept, 2*len(kept)+minSweep
}

// Follow makes a resource the cause of what the current callback creates.
func (o *Tracker) Follow(resource probe.Key) { o.cause = o.places[uintptr(resource)] }

// Begin implements [probe.Observer]. A checkpoint keeps the cause of its callback.
func (o *Tracker) Begin(callback probe.Callback) {
	if callback.Queue < probe.TickQueue {
		o.cause = callback.Origin
	}
}

// Pause implements [probe.Observer].
func (*Tracker) Pause() {}

// End implements [probe.Observer].
func (*Tracker) End() {}

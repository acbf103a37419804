package probe

import (
	"iter"
	"runtime"
)

// Origins is the [Observer] that knows where resources were created.
//
// It is never told that one has gone, which would cost every loop a check. It
// keeps addresses, which pin nothing, and sweeps them as they pile up. A new
// resource at an old address replaces the entry.
type Origins struct {
	live    iter.Seq[Resource]
	places  map[uintptr]*Place
	sweepAt int
	frames  map[uintptr]*Place // by return address; nil if it is not users'
	cause   *Place             // the origin of the resource that is calling back
}

const (
	minSweep    = 1024
	framesAsked = 64
)

// callbackBase stands for the frame below which a stack is that of uv.Run's
// caller.
var callbackBase = new(Place)

// NewOrigins returns an empty record of the resources that live yields.
func NewOrigins(live iter.Seq[Resource]) *Origins {
	return &Origins{live: live, places: map[uintptr]*Place{}, frames: map[uintptr]*Place{}, sweepAt: minSweep}
}

// Record notes the innermost line of users' code on the stack. Where there is
// none, as for a socket that a server accepts, the resource takes the origin of
// the running task, which may be nil, or else of the resource that called back.
func (o *Origins) Record(resource, task Key) {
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

// Revive is [Origins.Record] for a resource that may have been swept.
func (o *Origins) Revive(resource, task Key) {
	if o.places[uintptr(resource)] == nil {
		o.Record(resource, task)
	}
}

// Of returns the origin of a resource, or nil. o may be nil too.
func (o *Origins) Of(resource Key) *Place {
	if o == nil {
		return nil
	}
	return o.places[uintptr(resource)]
}

func (o *Origins) caller() *Place {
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

func classify(address uintptr) *Place {
	frame, _ := runtime.CallersFrames([]uintptr{address}).Next()
	switch place := (Place{frame.Function, frame.File, frame.Line}); {
	case frame.Function == "runtime.cgocallback":
		return callbackBase
	case place.IsUsers():
		return &place
	}
	return nil
}

func (o *Origins) sweep() {
	kept := map[uintptr]*Place{}
	for resource := range o.live {
		kept[uintptr(resource.Key)] = resource.Origin
	}
	o.places, o.sweepAt = kept, 2*len(kept)+minSweep
}

// Follow makes a resource the cause of what the current callback creates.
func (o *Origins) Follow(resource Key) { o.cause = o.places[uintptr(resource)] }

// Begin implements [Observer]. A checkpoint keeps the cause of its callback.
func (o *Origins) Begin(callback Callback) {
	if callback.Queue < TickQueue {
		o.cause = callback.Origin
	}
}

// Pause implements [Observer].
func (*Origins) Pause() {}

// End implements [Observer].
func (*Origins) End() {}

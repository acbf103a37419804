// Package events is Node's EventEmitter with types: an [Emitter] for each event,
// which calls its listeners at once and in order.
//
// An Emitter has no lock. Like everything else on a loop, it is used by one
// goroutine at a time.
package events

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
)

// DefaultLimit is the number of listeners past which an [Emitter] warns.
const DefaultLimit = 10

const noLimit = math.MaxInt32

var errNilListener = errors.New("events: nil listener")

// An Emitter is one event, whose listeners take a T. The zero value is ready to
// use, and must not be copied afterwards.
type Emitter[T any] struct {
	first *entry[T] // of a ring, so that adding and removing take constant time
	count int32
	limit int32 // zero for the default
}

type entry[T any] struct {
	fn          func(T)
	prev, next  *entry[T] // nil once removed
	once, fired bool
}

// A Listener names one registration, for [Emitter.Off].
type Listener[T any] struct {
	emitter *Emitter[T]
	entry   *entry[T]
}

// On adds fn after the other listeners. It panics if fn is nil.
func (e *Emitter[T]) On(fn func(T)) Listener[T] { return e.add(&entry[T]{fn: fn}) }

// Once is [Emitter.On] for a listener that is removed just before its first call.
func (e *Emitter[T]) Once(fn func(T)) Listener[T] { return e.add(&entry[T]{fn: fn, once: true}) }

// Prepend is [Emitter.On] that adds fn before the other listeners.
func (e *Emitter[T]) Prepend(fn func(T)) Listener[T] { return e.moveToFront(e.On(fn)) }

// PrependOnce is [Emitter.Once] that adds fn before the other listeners.
func (e *Emitter[T]) PrependOnce(fn func(T)) Listener[T] { return e.moveToFront(e.Once(fn)) }

// moveToFront takes the last listener, which in a ring is next to the first.
func (e *Emitter[T]) moveToFront(last Listener[T]) Listener[T] {
	e.first = last.entry
	return last
}

func (e *Emitter[T]) add(added *entry[T]) Listener[T] {
	if added.fn == nil {
		panic(errNilListener)
	}
	if e.first == nil {
		e.first, added.prev = added, added
	}
	added.prev, added.next = e.first.prev, e.first
	added.prev.next, added.next.prev = added, added
	e.count++
	if e.count > e.warnsPast() {
		slog.Warn("events: an emitter has more listeners than its limit, which may be a leak",
			"event", fmt.Sprintf("%T", added.fn), "listeners", e.count, "limit", e.warnsPast())
		e.limit = noLimit
	}
	return Listener[T]{e, added}
}

// Off removes a listener, and reports whether the emitter had it.
func (e *Emitter[T]) Off(listener Listener[T]) bool {
	return listener.emitter == e && e.remove(listener.entry)
}

func (e *Emitter[T]) remove(removed *entry[T]) bool {
	if removed.next == nil {
		return false
	}
	removed.prev.next, removed.next.prev = removed.next, removed.prev
	e.count--
	if e.count == 0 {
		e.first = nil
	} else if e.first == removed {
		e.first = removed.next
	}
	removed.prev, removed.next = nil, nil
	return true
}

// Clear removes every listener.
func (e *Emitter[T]) Clear() {
	for e.first != nil {
		e.remove(e.first)
	}
}

// Emit calls the listeners with event, and reports whether there were any. As in
// Node, it calls those that it finds when it starts: adding or removing one does
// not affect an Emit under way. A panic skips the rest, and goes to the caller.
func (e *Emitter[T]) Emit(event T) (heard bool) {
	switch {
	case e.count == 0:
		return false
	case e.count == 1 && !e.first.once:
		e.first.fn(event)
	default:
		e.emitToAll(event)
	}
	return true
}

func (e *Emitter[T]) emitToAll(event T) {
	listeners := make([]*entry[T], 0, DefaultLimit)
	for next := e.first; len(listeners) < int(e.count); next = next.next {
		listeners = append(listeners, next)
	}
	for _, listener := range listeners {
		if listener.fired { // by an Emit within this one
			continue
		}
		if listener.once {
			listener.fired = true
			e.remove(listener)
		}
		listener.fn(event)
	}
}

// Len returns the number of listeners.
func (e *Emitter[T]) Len() int { return int(e.count) }

// SetLimit sets the number of listeners past which the emitter logs one warning
// through [log/slog]. It refuses none. Zero or less turns the warning off.
func (e *Emitter[T]) SetLimit(listeners int) {
	e.limit = noLimit
	if listeners > 0 {
		e.limit = int32(min(listeners, noLimit))
	}
}

func (e *Emitter[T]) warnsPast() int32 {
	if e.limit == 0 {
		return DefaultLimit
	}
	return e.limit
}

package core

// Host is the layer that drives a loop, if there is one: package uv.
type Host interface {
	// Scope returns what a new handle or request should remember for its
	// callbacks, or nil.
	Scope() Scope
	// BeforeCallback precedes each callback of a user's handle or request.
	BeforeCallback(Scope)
	// AfterCallback follows each callback of a user's handle or request, and
	// receives its panic.
	AfterCallback(failure *PanicError)
	// Flush tells libuv of the changes that the host has held back.
	Flush()
	// Abandon says that a callback has called Goexit. It is called again if
	// it does so itself.
	Abandon()
}

// A Scope is the values of uv.Local that a callback sees.
type Scope interface{ Enter() }

// SetHost puts host in charge of the loop. The handles that exist so far are
// the host's own, and become internal.
func (l *Loop) SetHost(host Host) {
	l.host = host
	for object := range l.objects.All() {
		object.Hidden, object.Internal = true, true
	}
}

// Host returns the host, or nil. Once that is set, anyone may call it.
func (l *Loop) Host() Host { return l.host }

// Flush brings libuv up to date with the host, if there is one.
func (l *Loop) Flush() {
	if l.host != nil {
		l.host.Flush()
	}
}

// CatchUp lets the host, from an internal callback, do the work that C's callbacks have left it.
func (l *Loop) CatchUp() {
	l.host.BeforeCallback(nil)
	l.host.AfterCallback(nil)
}

// Callback runs fn as a callback of its own, inside one of libuv's that has several
// events to deliver: its panic is uncaught, and its ticks and microtasks follow it. The
// loop must have a host.
func (l *Loop) Callback(fn func()) { l.host.AfterCallback(Try(fn)) }

// CurrentHost returns the host of the loop whose callback or task is the caller, or nil. It
// asks every loop, so it is for calls that have no other way to know.
func CurrentHost() Host {
	if table := loops.byID.Load(); table != nil {
		for _, l := range *table {
			if l != nil && l.Owned() && l.host != nil {
				return l.host
			}
		}
	}
	return nil
}

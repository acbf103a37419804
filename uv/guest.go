package uv

// This file has what a script engine needs of the loop beyond its public calls.
// Package uvjs reaches the methods through the loop's host.

// A guestError is a panic's value or a rejection's reason that belongs to a script
// engine. The loop hands it back, and tells none of its own hooks.
type guestError interface{ DeliverToGuest() }

// deliverPanic reports whether err was the panic of a guest.
func deliverPanic(err error) bool {
	failure, ok := err.(*PanicError) //nolint:errorlint // one inside a rejection has had its turn
	if !ok {
		return false
	}
	guest, ok := failure.Value.(guestError)
	if ok {
		guest.DeliverToGuest()
	}
	return ok
}

// Pin says whether the running task, if any, is barred from suspending, and returns
// the previous answer. A task that is pinned acts as a plain callback. An engine has
// one stack, which a task must not leave in the middle of a call.
func (h *host) Pin(pinned bool) (was bool) {
	if t := h.tasks.running; t != nil {
		was, t.pinned = t.pinned, pinned
	}
	return was
}

// Snapshot is [Loop.Snapshot] with no check of the caller.
func (h *host) Snapshot() Snapshot { return Snapshot{h.scope} }

// Restore gives every Local the value that it has in s, which may be of a loop that
// has ended.
func (h *host) Restore(s Snapshot) {
	if l := (*Loop)(h); s.scope != l.scope {
		l.setScope(l.adoptScope(s.scope))
	}
}

func (l *Loop) adoptScope(s *scope) *scope {
	switch {
	case s.loop == l:
		return s
	case s.outer == nil:
		return &l.emptyScope
	}
	return &scope{loop: l, key: s.key, value: s.value, outer: l.adoptScope(s.outer)}
}

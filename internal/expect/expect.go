// Package expect lists a loop's waits for an answer from a server. A virtual clock counts
// them as work, where it would pass over any other wait on a socket.
package expect

import (
	"iter"
	"time"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/uv"
)

// Answers are the waits of one loop.
type Answers struct{ waits queue.List[*Wait] }

// A Wait is one of them. It may be used again once it has ended.
type Wait struct {
	// On is the connection, or nil while it is being made.
	On handles.Stream
	// Noticed is when the clock first saw the wait, and is zero until then.
	Noticed time.Time

	place queue.Element[*Wait]
}

// Of returns l's waits.
func Of(l *uv.Loop) *Answers { return uv.Shared[Answers](l) }

// Begin adds w.
func (a *Answers) Begin(w *Wait) {
	w.place.Value, w.Noticed = w, time.Time{}
	a.waits.Push(&w.place)
}

// End removes w.
func (a *Answers) End(w *Wait) { a.waits.Remove(&w.place) }

// All yields the waits, the newest first.
func (a *Answers) All() iter.Seq[*Wait] {
	return func(yield func(*Wait) bool) {
		for e := a.waits.Last(); e != nil; e = e.Prev() {
			if !yield(e.Value) {
				return
			}
		}
	}
}

// Package probe is what package uv shows of a loop to packages monitor and
// uvtest, and to nobody else.
package probe

import (
	"cmp"
	"iter"
	"time"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
)

// A Host is what drives a libuv loop for package uv.
type Host interface {
	core.Host
	Inside() Loop
}

// Of returns the inside of a *uv.Loop. Anyone may call it.
func Of(l interface{ Raw() *libuv.Loop }) Loop { return (*core.Loop)(l.Raw()).Host().(Host).Inside() }

// Loop is the inside of a uv.Loop. Its methods belong to the loop, unless they
// say otherwise.
type Loop interface {
	// Where returns the position of the code that is running.
	Where() Position
	// Resources yields what is pending or open. It must not change meanwhile.
	Resources() iter.Seq[Resource]
	// Work yields the resources that should end by themselves: requests, child
	// processes, goroutines and holds.
	Work() iter.Seq[Key]
	// Goroutines returns the ids of the goroutine that runs the loop, and of the
	// last task to run. Anyone may call it.
	Goroutines() (runner, task int64)
	// Attach adds an attachment, and reports false if the loop is closing. One that
	// is an [Observer] begins with the callback under way.
	Attach(Attachment) bool
	// Detach removes an attachment, without a call to its End.
	Detach(Attachment)
	// TrackOrigins has the loop record where each new resource is created.
	TrackOrigins()
	// TracksOrigins reports whether it does.
	TracksOrigins() bool
	// EndOnGoexit makes a Goexit in a task or a job end the loop, as one in a
	// callback does.
	EndOnGoexit()
	// SetTime takes the timers off the real clock, and puts theirs at now. The
	// first call must precede the first timer.
	SetTime(now time.Duration)
	// DeliverCancels reports whether the loop has yet to hear of a post, or of the end
	// of a context that it waits for. It makes sure that it hears in its next poll.
	DeliverCancels() bool
	// NextTimer returns the time, on that clock, for which the loop would wait.
	NextTimer() (due time.Duration, ok bool)
}

// An Attachment lasts at most as long as its loop. It is called on the loop, and
// must not attach or detach anything.
type Attachment interface {
	// End is the last call. The loop is still open, and no callback is running.
	End()
}

// An Observer follows a loop's callbacks, which slows the cheapest of them.
type Observer interface {
	Attachment
	// Begin precedes a callback, and ends the one before, if any.
	Begin(Callback)
	// Pause says that no callback is running any more. It may be repeated.
	Pause()
}

// A Callback is one piece of users' code that the loop runs.
type Callback struct {
	Position
	Code   Code   // zero if unknown
	Kind   string // libuv's name for its handle or request, if it has one
	Key    Key    // of its resource, if it has one
	Origin *Place // of that resource, if it is known
}

// Source returns the callback's function or, failing that, what kind it is.
func (c Callback) Source() Place {
	if c.Code != 0 {
		return c.Code.Place()
	}
	return Place{Function: cmp.Or(c.Kind, c.Queue.String())}
}

// A Key identifies a resource.
type Key = unsafe.Pointer

// The kinds of resource that are not libuv's.
const (
	Timeout   = "timeout"
	Interval  = "interval"
	Immediate = "immediate"
	Hold      = "hold"
	Started   = "uv.Start"
	Goroutine = "goroutine"
	Channel   = "channel"
	Post      = "post"
	Task      = "task"
)

// A Resource is something that a loop waits for, or that waits on it.
type Resource struct {
	Key        Key
	Kind       string
	KeepsAlive bool
	Code       Code
	Origin     *Place // nil if unknown

	Handle     libuv.Handle  // if it is one
	Delay, Due time.Duration // of a timer; Due counts from now
	Goroutine  int64         // of a task
}

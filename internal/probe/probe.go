// Package probe is what package uv shows of a loop to packages monitor and
// uvtest, and to nobody else.
package probe

import (
	"iter"
	"time"
	"unsafe"

	"github.com/go-libuv/libuv"
)

// Package uv sets these as it is initialised. They are untyped because it
// imports this package.
var (
	// Of returns the inside of a *uv.Loop.
	Of func(loop any) Loop
	// Option returns a uv.Option that calls setUp with the *uv.Loop, on that loop
	// and before its main function. An error ends the loop.
	Option func(setUp func(loop any) error) any
)

// Loop is the inside of a uv.Loop. Its methods belong to the loop, unless they
// say otherwise.
type Loop interface {
	// Check refuses op unless the caller is on the loop. Anyone may call it.
	Check(op string) error
	// Where returns the position of the code that is running.
	Where() Position
	// Resources yields what is pending or open. It must not change meanwhile.
	Resources() iter.Seq[Resource]
	// Observe adds an observer, which begins with the callback under way. It
	// reports false if the loop is closing.
	Observe(Observer) bool
	// Forget removes an observer, without a call to its End.
	Forget(Observer)
	// TrackOrigins has the loop record where each new resource is created.
	TrackOrigins()
	// EndOnGoexit makes a Goexit in a task or a job end the loop, as one in a
	// callback does.
	EndOnGoexit()
	// SetTime takes the timers off the real clock, and puts theirs at now. The
	// first call must precede the first timer.
	SetTime(now time.Duration)
	// NextTimer returns the time, on that clock, for which the loop would wait.
	NextTimer() (due time.Duration, ok bool)
}

// An Observer follows a loop's callbacks. It is called on the loop, and must not
// add or remove observers.
type Observer interface {
	// Begin precedes a callback, and ends the one before, if any.
	Begin(Callback)
	// Pause says that no callback is running any more. It may be repeated.
	Pause()
	// End is the last call, after a Pause. The loop is still open.
	End()
}

// A Callback is one piece of users' code that the loop runs.
type Callback struct {
	Position
	Code Code   // zero if unknown
	Kind string // libuv's name for its handle or request, if it has one
	Key  Key    // of its resource, if it has one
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
	Post      = "post"
	Task      = "task"
)

// A Resource is something that a loop waits for, or that waits on it.
type Resource struct {
	Key        Key
	Kind       string
	KeepsAlive bool
	Code       Code
	Origin     Place

	Handle     libuv.Handle  // if it is one
	Request    bool          // if it is one
	Delay, Due time.Duration // of a timer; Due counts from now
	Goroutine  int64         // of a suspended task
}

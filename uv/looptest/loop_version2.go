package looptest

import "time"

// Rereferable is an [Unreferable] with ref and hasRef.
type Rereferable interface {
	Ref()
	HasRef() bool
}

// Clock is a [Blocker] that tells its time. Any other loop is timed by the real
// clock.
type Clock interface {
	// Now is the time since any fixed moment.
	Now() time.Duration
}

// Jobs is a [Loop] with I/O that can be slow, or fail.
type Jobs interface {
	// Work calls job off the loop, where it may block, and then calls done with
	// its error as an I/O callback. The loop stays alive until then.
	Work(job func() error, done func(error)) error
}

// Posts is a [Loop] that other goroutines can reach.
type Posts interface {
	// Hold keeps the loop alive until release is called, by any goroutine.
	Hold() (release func())
	// Post has fn called in the poll phase, after the earlier posts. Any
	// goroutine may call it, and it does not wait for the loop.
	Post(fn func()) error
}

// Exits is a [Loop] that can be stopped, and that ends with an exit code. If
// nothing listens to its [Reports], a throw or a rejection that nobody handles
// stops it with the code 1.
type Exits interface {
	// Exit is process.exit, but returns. Only exit listeners run after it.
	Exit()
	// SetExitCode assigns to process.exitCode.
	SetExitCode(code int)
	// ExitCode is called once the [Runner] has returned. Unless it is 0, it takes
	// the place of the Runner's error.
	ExitCode() int
}

// Locals is a [Loop] with an AsyncLocalStorage.
type Locals interface {
	// RunWithLocal calls fn at once. It and all that it schedules see value.
	RunWithLocal(value string, fn func())
	// Local returns the value, and reports whether there is one.
	Local() (value string, ok bool)
}

package looptest

import (
	"context"
	"strings"
	"time"
)

// A Runner makes a loop, runs main on it as Node runs a script, and returns
// when nothing keeps the loop alive or ctx ends.
type Runner func(ctx context.Context, main func(Loop)) error

// Loop is the least that a loop under test offers. It may also implement
// [Intervals], [Immediates], [Ticks], [Microtasks], [IO], [Closes], [ExitHooks],
// [Reports], [Promises], [Combinators], [Tasks], [Jobs], [Posts], [Exits] and
// [Locals]. A scenario that needs one that it lacks fails with
// [errors.ErrUnsupported].
//
// A callback throws by panicking with a [Reason].
type Loop interface {
	// SetTimeout is setTimeout. d may be negative or above 2^31-1 ms.
	SetTimeout(d time.Duration, fn func()) Scheduled
}

// Scheduled is a timer or an immediate. It may also implement [Unreferable],
// [Rereferable] and [Refreshable].
type Scheduled interface {
	// Stop clears it, and reports whether it was pending.
	Stop() bool
}

// Unreferable is a [Scheduled] that need not keep its loop alive.
type Unreferable interface{ Unref() }

// Refreshable is a timer that can be restarted.
type Refreshable interface{ Refresh() }

// Intervals is a [Loop] with setInterval.
type Intervals interface {
	SetInterval(d time.Duration, fn func()) Scheduled
}

// Immediates is a [Loop] with setImmediate.
type Immediates interface{ SetImmediate(fn func()) Scheduled }

// Ticks is a [Loop] with process.nextTick.
type Ticks interface{ NextTick(fn func()) }

// Microtasks is a [Loop] with queueMicrotask.
type Microtasks interface{ QueueMicrotask(fn func()) }

// IO is a [Loop] with asynchronous file operations.
type IO interface {
	// Stat looks at the current directory off the loop, then calls fn.
	Stat(fn func()) error
}

// Closes is a [Loop] with a close phase.
type Closes interface {
	// CloseHandle opens a handle and closes it, with fn as the close callback.
	CloseHandle(fn func()) error
}

// ExitHooks is a [Loop] with process.once for beforeExit and exit.
type ExitHooks interface {
	OnceBeforeExit(fn func())
	OnceExit(fn func())
}

// Blocker is a [Loop] whose clock is not the real one.
type Blocker interface {
	// Block moves the clock on, in place of a busy wait. It runs no callback.
	Block(d time.Duration)
}

// Reports is a [Loop] that tells of errors that nobody handled, and goes on.
type Reports interface {
	OnUncaught(fn func(Reason))
	OnUnhandledRejection(fn func(Reason))
	OnRejectionHandled(fn func(Reason))
}

// Promises is a [Loop] with promises.
type Promises interface {
	// NewPromise calls executor at once. resolve is both of JavaScript's
	// resolving functions, and may be called later.
	NewPromise(executor func(resolve func(Outcome))) Promise
}

// Promise is a promise of a string.
type Promise interface {
	// Then is then. Either handler may be nil.
	Then(onValue func(string) Outcome, onReason func(Reason) Outcome) Promise
	// Finally is finally.
	Finally(fn func() Outcome) Promise
}

// Combinators is a [Loop] with JavaScript's four promise combinators. Their
// results are spelled by [List], [Outcome.String] and [Aggregate].
type Combinators interface {
	All(promises []Promise) Promise
	AllSettled(promises []Promise) Promise
	Race(promises []Promise) Promise
	Any(promises []Promise) Promise
}

// Tasks is a [Loop] with async functions.
type Tasks interface {
	// Async calls an async function. await returns a value or a throw.
	Async(body func(await func(Promise) Outcome) Outcome) Promise
}

// An Outcome is what a handler or task returns or throws, or what a promise is
// resolved or rejected with.
type Outcome struct {
	Value   string
	Promise Promise // if not nil, it is returned in place of Value
	Thrown  bool    // Value is a reason
}

// String spells o as an element of allSettled's result.
func (o Outcome) String() string {
	if o.Thrown {
		return "rejected:" + o.Value
	}
	return "fulfilled:" + o.Value
}

// A Reason is what a scenario throws, or rejects a promise with.
type Reason string

// TypeError is the reason of a promise that was resolved with itself.
const TypeError Reason = "TypeError"

// Error returns the reason's text.
func (r Reason) Error() string { return string(r) }

// List spells an array.
func List(elements []string) string { return "[" + strings.Join(elements, ",") + "]" }

// Aggregate spells the rejection of any.
func Aggregate(reasons []string) Reason { return Reason("aggregate" + List(reasons)) }

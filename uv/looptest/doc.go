// Package looptest runs ordering scenarios on an event loop.
//
// A [Scenario] is a small program, written as JSON, with the trace that Node.js
// prints for it. [Cases] returns the recorded ones, [Load] reads others, and
// [Scenario.Run] interprets one on any loop that implements [Loop]. The format
// is described in docs/scenarios.md.
//
// The package needs no cgo.
package looptest

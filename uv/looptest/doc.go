// Package looptest shows where an event loop differs from Node.js and libuv.
//
// A [Scenario] is a small program, written as JSON, with the trace that it should
// print. [Cases] and [LibuvCases] return the recorded ones, [Load] reads others,
// and [Generate] makes random ones.
//
// To test a loop, write a [Runner] that presents it as a [Loop]. That takes one
// method; the other features are optional interfaces, and a scenario that needs
// one that the loop lacks is unsupported rather than failed.
//
//	func TestOrder(t *testing.T) {
//		looptest.Test(t, looptest.Runner(run), looptest.Cases())
//	}
//
// [Check] gives a report in place of subtests. [Fuzz] compares the loop with a
// reference such as [Node], and cuts a scenario that differs down to a few ops.
// A [LibuvRunner] is a loop at libuv's own level, and a [Command] one in any
// language.
//
// A right loop never fails, however slow the machine. One that races may pass by
// luck, so repeat the test.
//
// The package needs no cgo. docs/scenarios.md describes the format, and
// docs/cross-checking.md the kit.
package looptest

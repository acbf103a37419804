// Package uvtest runs a [uv.Loop] in a test.
//
// [Run] and [RunTask] give the loop a deadline, end the test when a check fails in
// a callback or a task, and say what keeps a hung loop alive.
//
// With [VirtualTime] or [ManualTime], timers keep their order but take no real
// time. Package testing/synctest cannot do that for a loop, which it cannot see
// waiting.
package uvtest

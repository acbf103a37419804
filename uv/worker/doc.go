// Package worker is Node's worker_threads: a function that runs on a loop and a thread
// of its own, and exchanges typed messages with the loop that started it.
//
// [Start] gives the parent a [Worker], and the function a [Port]. Each belongs to its
// own loop. Each On method returns a function that removes the listener.
//
// # Messages
//
// Messages arrive in order, each as a callback of the poll phase with its own
// checkpoint. Those that find no listener wait for one. As on a channel, a message is not
// copied: the sender must not change what it refers to afterwards.
//
// Send never waits, and nothing bounds the queue. It reports when the receiver has fallen
// behind: then wait for OnDrain or Flush.
//
// # Events
//
// A worker emits online, its messages, error if it failed, and exit, in that order. It
// ends when its loop does. When the parent's loop ends, it terminates its workers and
// waits for them.
package worker

// Package coro provides coroutines whose [runtime.Goexit] ends only
// themselves.
//
// They are built on [iter.Pull], so a switch stays on the thread and bypasses
// the scheduler. The runtime requires the thread to be locked in the same way
// at every switch as it was when the coroutine was made.
package coro

import "iter"

type signal = struct{}

// A Coroutine is a function that can suspend itself.
type Coroutine struct {
	next   func() (signal, bool)
	yield  func(signal) bool
	finish func(signal) bool // set while a Goexit is being absorbed
}

// Init prepares c to run body, from the first Resume on. A panic that body
// does not recover spreads to the caller of Resume.
func (c *Coroutine) Init(body func()) {
	c.next, _ = iter.Pull(func(yield func(signal) bool) {
		c.yield = yield
		returned := false
		defer func() {
			if returned {
				return
			}
			if value := recover(); value != nil {
				panic(value)
			}
			c.absorbGoexit()
		}()
		body()
		returned = true
	})
}

// Resume runs c until it suspends or ends, and reports whether it ended by
// Goexit.
func (c *Coroutine) Resume() (exited bool) {
	c.next()
	if c.finish == nil {
		return false
	}
	c.finish(signal{})
	return true
}

// Suspend returns control to the caller of Resume.
func (c *Coroutine) Suspend() { c.yield(signal{}) }

// absorbGoexit keeps iter.Pull from repeating a Goexit in the resumer, which
// it does only to a goroutine that is parked in next when the coroutine dies.
//
// A switch wakes whichever goroutine is parked on that iterator. So a helper
// suspends in the coroutine's place, which frees the resumer to park on the
// helper's iterator instead. The dying coroutine then wakes the helper, and
// the helper's end wakes the resumer.
func (c *Coroutine) absorbGoexit() {
	startHelper, _ := iter.Pull(func(yield func(signal) bool) {
		c.finish = yield
		c.Suspend()
	})
	startHelper()
}

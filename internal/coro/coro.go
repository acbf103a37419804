// Package coro provides coroutines that switch directly to one another, and
// whose [runtime.Goexit] ends only themselves.
//
// They are built on [iter.Pull], so a switch stays on the thread and bypasses
// the scheduler. The runtime requires the thread to be locked in the same way
// at every switch as it was when the coroutine was made.
//
// An iterator is used here as a slot that always holds one parked goroutine.
// Its next and yield both do the same thing: the caller parks in the slot, and
// the goroutine that was there runs. When the iterator's own goroutine ends, the
// one in its slot runs too, and the slot is gone. The tests pin this behaviour.
package coro

import "iter"

type signal = struct{}

// A Group is a set of coroutines of which one runs at a time. The zero value is
// ready to use.
type Group struct {
	target *Coroutine // who should be running
}

// A Coroutine is a member of a [Group]. One that was never given to
// [Group.Init] stands for the goroutine that drives the group.
type Coroutine struct {
	slot *slot // where it is parked
	home slot
}

type slot struct {
	next  func() (signal, bool)
	yield func(signal) bool
	// The two must alternate. It is true while the parked goroutine is inside next.
	inNext bool
}

// Init prepares c to run body, which must not panic, when it is first switched
// to. Once body has ended, c calls successor to learn who runs next.
func (g *Group) Init(c *Coroutine, body func(), successor func(exited bool) *Coroutine) {
	c.slot = &c.home
	c.home.next, _ = iter.Pull(func(yield func(signal) bool) {
		c.home.yield = yield
		exited := true
		defer func() {
			if exited && c.home.inNext {
				g.vacate(c)
			}
			g.target = successor(exited)
		}()
		body()
		exited = false
	})
}

// Switch parks from, which must be running, and runs to.
//
// A switch upsets the processor's prediction of every return that follows it,
// at several nanoseconds each, so call it from as shallow a frame as possible.
func (g *Group) Switch(from, to *Coroutine) {
	// A coroutine that ends wakes the one in its slot, which passes control on.
	for g.target = to; g.target != from; {
		s := g.target.slot
		from.slot = s
		s.inNext = !s.inNext
		if s.inNext {
			s.next()
		} else {
			s.yield(signal{})
		}
	}
}

// vacate keeps iter.Pull from repeating c's Goexit in the goroutine that has
// c's slot, as it would in one that is inside next. A helper takes the slot by
// yield, and ends when c's end wakes it.
func (g *Group) vacate(c *Coroutine) {
	helper := new(Coroutine)
	helper.slot = &helper.home
	helper.home.next, _ = iter.Pull(func(yield func(signal) bool) {
		helper.home.yield = yield
		g.target = c
		c.home.yield(signal{})
	})
	g.Switch(c, helper)
}

// Run calls body, which must not panic, on a coroutine of its own, and reports
// whether it called Goexit.
func Run(body func()) (exited bool) {
	var run struct {
		group          Group
		caller, callee Coroutine
		exited         bool
	}
	run.group.Init(&run.callee, body, func(exited bool) *Coroutine {
		run.exited = exited
		return &run.caller
	})
	run.group.Switch(&run.caller, &run.callee)
	return run.exited
}

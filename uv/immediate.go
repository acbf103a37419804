package uv

import (
	"github.com/petermattis/goid"

	"github.com/go-libuv/libuv/internal/probe"
)

// An Immediate is a callback that waits for the check phase.
type Immediate struct {
	scope      *scope
	fn         func() // nil once it has run or been stopped
	referenced bool
}

// immediates is a FIFO that holds the immediates themselves, in blocks that are
// never reused, since users point into them. Stopped ones stay until their turn.
type immediates struct {
	head, tail     *immediateBlock
	popped, pushed uint
	referenced     int
}

type immediateBlock struct {
	items [immediatesPerBlock]Immediate
	next  *immediateBlock
}

const immediatesPerBlock = 64

func (q *immediates) len() uint { return q.pushed - q.popped }

func (q *immediates) front() *Immediate { return &q.head.items[q.popped%immediatesPerBlock] }

func (q *immediates) push() *Immediate {
	index := q.pushed % immediatesPerBlock
	if index == 0 {
		block := new(immediateBlock)
		if q.head == nil {
			q.head = block
		} else {
			q.tail.next = block
		}
		q.tail = block
	}
	q.pushed++
	return &q.tail.items[index]
}

func (q *immediates) pop() *Immediate {
	front := q.front()
	q.popped++
	if q.popped%immediatesPerBlock == 0 {
		spent := q.head
		q.head, spent.next = spent.next, nil
	}
	return front
}

// SetImmediate is setImmediate: fn runs after the loop next polls for I/O. If
// immediates are running, it waits for the next turn.
func (l *Loop) SetImmediate(fn func()) *Immediate {
	if !l.core.Knows(goid.Get()) || fn == nil { // accept, inlined by hand
		l.confirmCall("uv.SetImmediate", fn != nil)
	}
	i := l.immediates.push()
	i.scope, i.fn, i.referenced = l.scope, fn, true
	l.immediates.referenced++
	l.created(probe.Key(i))
	return i
}

// Stop is clearImmediate. It reports whether it kept the callback from running.
// As in JavaScript, i may be nil.
func (i *Immediate) Stop() bool {
	return i != nil && i.scope.loop.ownUnlessStopped("uv.Immediate.Stop") && i.take() != nil
}

// Ref makes a pending immediate keep the loop alive, as a new one does.
func (i *Immediate) Ref() {
	i.scope.loop.own("uv.Immediate.Ref")
	i.setReferenced(i.fn != nil)
}

// Unref lets the loop end, or wait for I/O, without running the immediate.
func (i *Immediate) Unref() {
	i.scope.loop.own("uv.Immediate.Unref")
	i.setReferenced(false)
}

// HasRef reports whether the immediate keeps the loop alive.
func (i *Immediate) HasRef() bool {
	i.scope.loop.own("uv.Immediate.HasRef")
	return i.referenced
}

func (i *Immediate) setReferenced(referenced bool) {
	i.scope.loop.immediates.referenced += count(referenced) - count(i.referenced)
	i.referenced = referenced
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (i *Immediate) take() (fn func()) {
	fn, i.fn = i.fn, nil
	dropValues(&i.scope)
	i.setReferenced(false)
	return fn
}

// runImmediates is the check phase.
func (l *Loop) runImmediates() {
	if l.rule != Node10 && l.hasCheckpointWork() { // only if a panic skipped the last one
		l.checkpoint()
	}
	if l.immediates.len() == 0 {
		return
	}
	// When the last of a batch throws, Node goes straight on with the next batch.
	for {
		panics, lastPanicked := l.runBatch()
		switch {
		case !lastPanicked:
			l.checkpoint()
			return
		case l.rule == Node10 && panics == 1:
			return // Node 10 does so only if an earlier one threw too
		}
	}
}

func (l *Loop) runBatch() (panics int, lastPanicked bool) {
	q := &l.immediates
	checkpointOwed := false
	for left := q.len(); left > 0 && !l.stopped.Load(); left-- {
		if checkpointOwed && l.hasCheckpointWork() && q.front().fn != nil {
			checkpointOwed = false
			l.checkpoint()
			if l.stopped.Load() {
				break
			}
		}
		i := q.pop()
		i.scope.Enter()
		if fn := i.take(); fn != nil {
			l.begin(fn, probe.Key(i))
			lastPanicked = !l.runMacrotask(fn)
			checkpointOwed = !lastPanicked && l.rule != Node10
			panics += count(lastPanicked)
		}
	}
	return panics, lastPanicked
}

package uv

import (
	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/internal/uverr"
)

// A Local is Node's AsyncLocalStorage: a value, such as a request's id, that follows
// some code into all the callbacks that it schedules. The zero value is ready to
// use, on any number of loops, and must not be copied.
//
// A tick, a microtask, a timer, an immediate, a promise handler, a task and a post
// from the loop see the values of the code that asked for them. A handle or a request
// gives its callbacks the values of the code that made it. A listener sees those of
// whoever emits: to keep its own, run it in a [Snapshot].
type Local[T any] struct {
	key localKey
}

// A localKey has a size, so that its address tells one Local from another.
type localKey struct{ _ byte }

// Run calls fn with v as the value. If a task calls Run, fn may await.
func (k *Local[T]) Run(l *Loop, v T, fn func()) {
	const op = "uv.Local.Run"
	l.accept(op, fn != nil)
	insist(k != nil, op, uverr.ErrZeroValue)
	l.runIn(&scope{loop: l, key: &k.key, value: v, outer: l.scope.without(&k.key)}, fn)
}

// Get returns the value, and reports whether there is one. On any goroutine but l's
// there is none, so a log handler may call Get wherever it runs.
func (k *Local[T]) Get(l *Loop) (v T, ok bool) {
	if k == nil || !l.IsCurrent() {
		return v, false
	}
	s := l.scope.find(&k.key)
	if s == nil {
		return v, false
	}
	v, _ = s.value.(T) // a nil interface is the zero T
	return v, true
}

// A Snapshot holds the value of every [Local] at one moment. Code that queues
// callbacks of its own takes one with each, and calls it in that.
type Snapshot struct{ scope *scope }

// Snapshot is AsyncLocalStorage.snapshot: it returns the present values. It allocates
// nothing.
func (l *Loop) Snapshot() Snapshot {
	l.own("uv.Snapshot")
	return Snapshot{l.scope}
}

// EmptySnapshot returns the snapshot in which no [Local] has a value. Make in it
// whatever is shared and outlives its first user, such as a pooled connection.
func (l *Loop) EmptySnapshot() Snapshot {
	l.own("uv.EmptySnapshot")
	return Snapshot{&l.emptyScope}
}

// Run calls fn with the snapshot's values in place of the present ones. If a task
// calls Run, fn may await.
func (s Snapshot) Run(fn func()) {
	const op = "uv.Snapshot.Run"
	insist(s.scope != nil, op, uverr.ErrZeroValue)
	s.scope.loop.accept(op, fn != nil)
	s.scope.loop.runIn(s.scope, fn)
}

// A scope is the value of every Local: a list that never changes, and ends in its
// loop's emptyScope. It names that loop too, so a timer needs only this one pointer.
type scope struct {
	loop  *Loop
	key   *localKey
	value any
	outer *scope
}

// Enter makes s the scope of the callback that is about to run.
func (s *scope) Enter() {
	if l := s.loop; l.scope != s { // a needless store would cost a write barrier
		l.scope = s
	}
}

// dropValues makes a scope that is no longer needed the empty one of its loop.
func dropValues(s **scope) {
	if (*s).outer != nil {
		*s = &(*s).loop.emptyScope
	}
}

func (s *scope) find(key *localKey) *scope {
	for s != nil && s.key != key {
		s = s.outer
	}
	return s
}

// without leaves out a value that is about to be hidden. Otherwise a callback that
// sets a value and schedules itself would keep all the earlier ones.
func (s *scope) without(key *localKey) *scope {
	switch s.find(key) {
	case nil:
		return s
	case s:
		return s.outer
	}
	shorter := *s
	shorter.outer = s.outer.without(key)
	return &shorter
}

// scoped reports whether any Local has a value.
func (l *Loop) scoped() bool { return l.scope != &l.emptyScope }

func (l *Loop) runIn(s *scope, fn func()) {
	defer l.setScope(l.scope)
	l.setScope(s)
	fn()
}

func (l *Loop) setScope(s *scope) {
	l.scope = s
	if t := l.tasks.running; t != nil {
		t.coroutine.scope = s
	}
}

// Ticks and microtasks begin in the empty scope. Only those that need another carry
// it, so that a program with no Local pays nothing.

// inScope returns a microtask that runs j in the present scope.
func (l *Loop) inScope(j job) job {
	if l.scoped() {
		return &scopedJob{j, l.scope}
	}
	return j
}

type scopedJob struct {
	job   job
	scope *scope
}

func (j *scopedJob) run() {
	l := j.scope.loop
	l.scope = j.scope
	j.job.run()
	l.scope = &l.emptyScope
}

// scopedTicks holds the ticks that have a scope. For each, the queue of all ticks
// holds runNext, which spares it a closure.
type scopedTicks struct {
	queue.Queue[scopedTick]
	runNext func()
}

type scopedTick struct {
	fn    func()
	scope *scope
}

func (l *Loop) pushScopedTick(fn func()) {
	l.scopedTicks.Push(scopedTick{fn, l.scope})
	l.ticks.Push(l.scopedTicks.runNext)
}

func (l *Loop) runScopedTick() {
	tick := l.scopedTicks.Pop()
	l.scope = tick.scope
	tick.fn()
	l.scope = &l.emptyScope
}

// behind returns users' function for a tick that is about to run.
func (s *scopedTicks) behind(tick func()) func() {
	if probe.CodeOf(tick) == probe.CodeOf(s.runNext) {
		return s.Peek().fn
	}
	return tick
}

package looptest

import (
	"slices"
	"time"
)

func noop() {}

func (t *checkRun) timeout(d time.Duration, fn func()) Scheduled {
	return t.in.loop.SetTimeout(d, t.callback(fn))
}

func (t *checkRun) interval(d time.Duration, fn func()) Scheduled {
	return feature[Intervals](t.in.loop).SetInterval(d, t.callback(fn))
}

// shortTimeout calls fn from a timer of the least delay.
func (t *checkRun) shortTimeout(fn func()) { t.timeout(time.Millisecond, fn) }

func (t *checkRun) immediate(fn func()) { feature[Immediates](t.in.loop).SetImmediate(t.callback(fn)) }

func (t *checkRun) tick(fn func()) { feature[Ticks](t.in.loop).NextTick(t.callback(fn)) }

func (t *checkRun) microtask(fn func()) {
	feature[Microtasks](t.in.loop).QueueMicrotask(t.callback(fn))
}

func (t *checkRun) stat(fn func()) {
	err := feature[IO](t.in.loop).Stat(t.callback(fn))
	t.require(err == nil, "Stat: %w", err)
}

func (t *checkRun) close(fn func()) {
	err := feature[Closes](t.in.loop).CloseHandle(t.callback(fn))
	t.require(err == nil, "CloseHandle: %w", err)
}

// work calls fn after a job that takes d.
func (t *checkRun) work(d time.Duration, fn func()) {
	job := func() error {
		t.in.sleep(d)
		return nil
	}
	err := feature[Jobs](t.in.loop).Work(job, func(error) { t.callback(fn)() })
	t.require(err == nil, "Work: %w", err)
}

// post has another goroutine post fn after d.
func (t *checkRun) post(d time.Duration, fn func()) {
	posts := feature[Posts](t.in.loop)
	release := posts.Hold()
	go t.in.guard(func() {
		defer release()
		if t.in.sleep(d) {
			err := posts.Post(t.callback(fn))
			t.require(err == nil, "Post: %w", err)
		}
	})
}

func (t *checkRun) resolved() Promise {
	return feature[Promises](t.in.loop).NewPromise(func(resolve func(Outcome)) { resolve(Outcome{Value: undefined}) })
}

func (t *checkRun) then(fn func()) {
	t.resolved().Then(func(string) Outcome {
		t.callback(fn)()
		return Outcome{Value: undefined}
	}, nil)
}

// A callbackKind is one way to get a callback from a loop.
type callbackKind struct {
	name      string
	supported func(*checkRun) bool
	schedule  func(*checkRun, func())
}

var (
	timerKind     = callbackKind{"a timer", has[Loop], (*checkRun).shortTimeout}
	immediateKind = callbackKind{"an immediate", has[Immediates], (*checkRun).immediate}
	closeKind     = callbackKind{"a close callback", has[Closes], (*checkRun).close}
	statKind      = callbackKind{"an I/O callback", has[IO], (*checkRun).stat}
	workKind      = callbackKind{"the callback of a job", has[Jobs], func(t *checkRun, fn func()) { t.work(0, fn) }}
	postKind      = callbackKind{"a post", has[Posts], func(t *checkRun, fn func()) { t.post(0, fn) }}
	tickKind      = callbackKind{"a tick", has[Ticks], (*checkRun).tick}
	microtaskKind = callbackKind{"a microtask", has[Microtasks], (*checkRun).microtask}
	thenKind      = callbackKind{"a promise handler", has[Promises], (*checkRun).then}

	phaseKinds = []callbackKind{timerKind, immediateKind, closeKind, statKind, workKind, postKind}
	queueKinds = []callbackKind{tickKind, microtaskKind, thenKind}
)

// supported returns those of the kinds that the loop has.
func (t *checkRun) supported(kinds ...[]callbackKind) []callbackKind {
	return slices.DeleteFunc(slices.Concat(kinds...), func(k callbackKind) bool { return !k.supported(t) })
}

// oneByOne calls step for the first element, and for each later one when the
// step before it calls next.
func oneByOne[T any](elements []T, step func(element T, next func())) {
	if len(elements) > 0 {
		step(elements[0], func() { oneByOne(elements[1:], step) })
	}
}

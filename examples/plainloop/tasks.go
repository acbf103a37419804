package plainloop

import (
	"errors"
	"iter"

	"github.com/go-libuv/libuv/uv/looptest"
)

// errEnded is the panic that unwinds a task which outlives its loop.
var errEnded = errors.New("the loop has ended")

// Async runs body as a coroutine, which yields each promise that it awaits.
func (l *loop) Async(body func(await func(looptest.Promise) outcome) outcome) looptest.Promise {
	result := &promise{loop: l}
	var received outcome
	next, end := iter.Pull(func(yield func(looptest.Promise) bool) {
		defer func() {
			if value := recover(); value != nil && value != any(errEnded) {
				panic(value)
			}
		}()
		returned := body(func(p looptest.Promise) outcome {
			if !yield(p) {
				panic(errEnded)
			}
			return received
		})
		result.resolve(returned)
	})
	l.tasks = append(l.tasks, end)

	var resume func(outcome)
	resume = func(o outcome) {
		received = o
		if awaited, suspended := next(); suspended {
			awaited.(*promise).subscribe(resume)
		}
	}
	resume(outcome{})
	return result
}

func (l *loop) endTasks() {
	for _, end := range l.tasks {
		end()
	}
}

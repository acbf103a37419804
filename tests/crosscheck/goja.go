package main

import (
	"context"
	_ "embed"
	"errors"
	"iter"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/eventloop"

	"github.com/go-libuv/libuv/uv/looptest"
)

//go:embed goja.js
var glueSource string

var glueProgram = goja.MustCompile("goja.js", glueSource, true)

// runGoja is the [looptest.Runner] of goja_nodejs. It uses the globals that a
// script sees, and so the order that a script gets.
func runGoja(ctx context.Context, main func(looptest.Loop)) (err error) {
	events := eventloop.NewEventLoop(eventloop.EnableConsole(false))
	defer events.Terminate()
	l := new(gojaLoop)
	defer func() {
		for _, stop := range l.tasks {
			stop()
		}
	}()
	defer context.AfterFunc(ctx, events.StopNoWait)()
	events.Run(func(vm *goja.Runtime) {
		l.vm = vm
		var glue goja.Value
		glue, err = vm.RunProgram(glueProgram)
		if err == nil {
			l.glue = glue.ToObject(vm)
			l.call("script", func() { main(l) })
		}
	})
	return err
}

// gojaLoop has what goja_nodejs has. That drops what a callback throws, so it is
// not a [looptest.Reports].
type gojaLoop struct {
	vm    *goja.Runtime
	glue  *goja.Object
	tasks []func() // ends the coroutine of each
}

func (l *gojaLoop) call(name string, args ...any) goja.Value {
	values := make([]goja.Value, len(args))
	for i, arg := range args {
		values[i] = l.vm.ToValue(arg)
	}
	fn, _ := goja.AssertFunction(l.glue.Get(name))
	result, err := fn(nil, values...)
	if err != nil {
		panic(err)
	}
	return result
}

type gojaScheduled struct {
	loop  *gojaLoop
	kind  string
	value goja.Value
	over  bool // JavaScript's functions for clearing do not tell
}

func (s *gojaScheduled) Stop() (pending bool) {
	s.loop.call("clear", s.kind, s.value)
	pending, s.over = !s.over, true
	return pending
}

func (l *gojaLoop) set(kind string, d time.Duration, fn func()) looptest.Scheduled {
	s := &gojaScheduled{loop: l, kind: kind}
	s.value = l.call("set", kind, func() {
		s.over = s.over || kind != "Interval"
		fn()
	}, float64(d)/float64(time.Millisecond))
	return s
}

func (l *gojaLoop) SetTimeout(d time.Duration, fn func()) looptest.Scheduled {
	return l.set("Timeout", d, fn)
}

func (l *gojaLoop) SetInterval(d time.Duration, fn func()) looptest.Scheduled {
	return l.set("Interval", d, fn)
}

func (l *gojaLoop) SetImmediate(fn func()) looptest.Scheduled { return l.set("Immediate", 0, fn) }

func (l *gojaLoop) QueueMicrotask(fn func()) { l.call("microtask", fn) }

type gojaPromise struct {
	loop  *gojaLoop
	value goja.Value
}

// An outcome is a [looptest.Outcome] for goja.js.
type outcome struct {
	Value  goja.Value
	Thrown bool
	Done   bool // for a task: it has ended, and does not await Value
}

func (l *gojaLoop) export(o looptest.Outcome) outcome {
	if o.Promise != nil {
		return outcome{Value: o.Promise.(gojaPromise).value}
	}
	return outcome{Value: l.vm.ToValue(o.Value), Thrown: o.Thrown}
}

func (l *gojaLoop) promise(name string, args ...any) looptest.Promise {
	return gojaPromise{l, l.call(name, args...)}
}

func (l *gojaLoop) NewPromise(executor func(resolve func(looptest.Outcome))) looptest.Promise {
	return l.promise("promise", func(resolvers goja.Value) {
		executor(func(o looptest.Outcome) { l.call("settle", resolvers, l.export(o)) })
	})
}

func handler[T string | looptest.Reason](l *gojaLoop, fn func(T) looptest.Outcome) any {
	if fn == nil {
		return nil
	}
	return func(value string) outcome { return l.export(fn(T(value))) }
}

func (p gojaPromise) Then(onValue func(string) looptest.Outcome, onReason func(looptest.Reason) looptest.Outcome) looptest.Promise {
	return p.loop.promise("chain", p.value, handler(p.loop, onValue), handler(p.loop, onReason))
}

func (p gojaPromise) Finally(fn func() looptest.Outcome) looptest.Promise {
	return p.loop.promise("finally", p.value, func() outcome { return p.loop.export(fn()) })
}

func (l *gojaLoop) combine(name string, promises []looptest.Promise) looptest.Promise {
	args := []any{name}
	for _, p := range promises {
		args = append(args, p.(gojaPromise).value)
	}
	return l.promise("combine", args...)
}

func (l *gojaLoop) All(ps []looptest.Promise) looptest.Promise  { return l.combine("all", ps) }
func (l *gojaLoop) Race(ps []looptest.Promise) looptest.Promise { return l.combine("race", ps) }
func (l *gojaLoop) Any(ps []looptest.Promise) looptest.Promise  { return l.combine("any", ps) }

func (l *gojaLoop) AllSettled(ps []looptest.Promise) looptest.Promise {
	return l.combine("allSettled", ps)
}

var errUnwind = errors.New("the loop has ended")

// Async runs body as a coroutine, which a real async function resumes.
func (l *gojaLoop) Async(body func(await func(looptest.Promise) looptest.Outcome) looptest.Outcome) looptest.Promise {
	var awaited, result looptest.Outcome
	next, stop := iter.Pull(func(yield func(looptest.Promise) bool) {
		defer func() {
			if value := recover(); value != nil && value != any(errUnwind) {
				panic(value)
			}
		}()
		result = body(func(p looptest.Promise) looptest.Outcome {
			if !yield(p) {
				panic(errUnwind)
			}
			return awaited
		})
	})
	l.tasks = append(l.tasks, stop)
	return l.promise("task", func(value string, thrown bool) outcome {
		awaited = looptest.Outcome{Value: value, Thrown: thrown}
		if p, suspended := next(); suspended {
			return l.export(looptest.Outcome{Promise: p})
		}
		end := l.export(result)
		end.Done = true
		return end
	})
}

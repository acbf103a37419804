//go:build !nogoja

package main

import (
	"time"

	"github.com/dop251/goja"
	theirs "github.com/dop251/goja_nodejs/eventloop"

	"github.com/go-libuv/libuv/uv/uvjs"
	"github.com/go-libuv/libuv/uv/uvjs/eventloop"
)

// gojaRound is roundOf for the contenders that use goja.
func gojaRound(who contender, name string) func(size int) {
	if source, isScript := scriptWorkloads[name]; isScript {
		return scriptRound(who, name, source)
	}
	l, finished := theirs.NewEventLoop(), make(chan struct{}, 1)
	l.Start()
	return func(size int) {
		l.RunOnLoop(func(*goja.Runtime) { gojaWorkloads[name](l, size, func() { finished <- struct{}{} }) })
		<-finished
	}
}

// gojaWorkloads use the Go API of goja_nodejs's loop, and run no JavaScript.
var gojaWorkloads = map[string]func(l *theirs.EventLoop, n int, done func()){
	"timer-set-clear": func(l *theirs.EventLoop, n int, done func()) {
		for range n {
			l.ClearTimeout(l.SetTimeout(func(*goja.Runtime) {}, time.Hour))
		}
		l.RunOnLoop(func(*goja.Runtime) { done() }) // the calls above only queue their work
	},
	"timer-fire": func(l *theirs.EventLoop, n int, done func()) {
		step := countdown(n, done)
		fire := func(*goja.Runtime) { step() }
		for i := range n {
			l.SetTimeout(fire, shortDelay(i))
		}
	},
	"post": func(l *theirs.EventLoop, n int, done func()) {
		step := countdown(n, done)
		run := func(*goja.Runtime) { step() }
		postFromGoroutines(n, func() { l.RunOnLoop(run) })
	},
}

// scriptRound runs a script to its end, on a new loop.
func scriptRound(who contender, name, body string) func(size int) {
	program := goja.MustCompile(name, `const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
		(n) => { `+body+` }`, true)
	run := func(size int) {
		start := func(vm *goja.Runtime) {
			workload, _ := goja.AssertFunction(must(vm.RunProgram(program)))
			must(workload(nil, vm.ToValue(size)))
		}
		switch who {
		case scriptHost:
			check(uvjs.Run(func(r *uvjs.Runtime) error {
				return r.Do(func(vm *goja.Runtime) error { start(vm); return nil })
			}))
		case scriptEventLoop:
			eventloop.NewEventLoop().Run(start)
		default:
			theirs.NewEventLoop().Run(start)
		}
	}
	if name != shortScripts {
		return run
	}
	return func(size int) {
		for range size {
			run(1)
		}
	}
}

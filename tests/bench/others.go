package main

import (
	"context"
	"net/netip"
	"os"
	"syscall"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
	"github.com/go-libuv/libuv/uv/uvdns"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvproc"
)

var others = topic{workloads: map[string]workload{
	"emit": func(_ *uv.Loop, n int, done func()) {
		var event events.Emitter[int]
		sum := 0
		for range 3 {
			event.On(func(v int) { sum += v })
		}
		for i := range n {
			event.Emit(i)
		}
		done()
	},
	"once": func(_ *uv.Loop, n int, done func()) {
		var event events.Emitter[int]
		for i := range n {
			event.Once(func(int) {})
			event.Emit(i)
		}
		done()
	},
	"mutex": func(l *uv.Loop, n int, done func()) {
		lock, settled, step := uv.NewMutex(l), uv.Resolved(l, 0), countdown(tasks, done)
		for range tasks {
			uv.Async(l, func(t *uv.Task) (int, error) {
				for range n / tasks {
					check(lock.Lock(t))
					must(settled.Await(t))
					lock.Unlock()
				}
				step()
				return 0, nil
			})
		}
	},
	"work": many(func(l *uv.Loop, _ int) *uv.Promise[int] {
		return uv.Work(l, func(context.Context) (int, error) { return 0, nil })
	}),
	"go": many(func(l *uv.Loop, _ int) *uv.Promise[int] {
		return uv.Go(l, func(context.Context) (int, error) { return 0, nil })
	}),
	"lookup":     many(func(l *uv.Loop, _ int) *uv.Promise[[]netip.Addr] { return uvdns.Lookup(l, "localhost") }),
	"on-sigusr2": onSignal(syscall.SIGUSR2),
	"on-sighup":  onSignal(syscall.SIGHUP),
	"watch": func(l *uv.Loop, n int, done func()) {
		var next func()
		watcher := must(uvfs.Watch(l, ".", func(uvfs.Event) { next() }))
		inFlight(1, n, func() { watcher.Close(); done() }, func(step func()) {
			next = step
			check(os.Chmod(".", 0o700))
		})
	},
}, sections: []section{
	table{title: "Events, locks, jobs and the rest", ours: ours, rows: []row{
		{"emit", 1e6, 10, node, 0},
		{"once", 1e6, 3, node, 0},
		{"mutex", 1e5, 5, node, 0},
		{"work", 5e4, 2, node, 0},
		{"go", 5e4, 2, node, 0},
		{"lookup", 5e3, 2, node, 0},
		{"on-sigusr2", 2e4, 2, node, 0},
		{"on-sighup", 1e4, 2, node, 0},
		{"watch", 2e4, 2, node, 0},
	}, note: "Node's mutex is a queue of promises. For `work` and `go`, it runs its cheapest pool job: one random byte."},
}}

func onSignal(sig syscall.Signal) workload {
	return func(l *uv.Loop, n int, done func()) {
		var next func()
		remove := must(uvproc.OnSignal(l, sig, func() { next() }))
		inFlight(1, n, func() { remove(); done() }, func(step func()) {
			next = step
			check(handles.Kill(os.Getpid(), sig))
		})
	}
}

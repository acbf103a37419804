package main

import (
	"slices"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/worker"
)

type workerRecord struct {
	id   int
	name string
	tags []string
}

var workers = topic{workloads: map[string]workload{
	"worker-round-trip": echoed(1, func(i, _ int) int { return i }),
	"worker-records": echoed(poolRequests, func(i int, _ workerRecord) workerRecord {
		return workerRecord{i, "record", []string{"one", "two"}}
	}),
	"worker-1MiB": echoed(1, func(_ int, last []byte) []byte { return slices.Grow(last[:0], mib)[:mib] }),
	"worker-burst": withWorker(func(_ *uv.Loop, parent *worker.Port[int, int]) {
		parent.OnMessage(func(n int) {
			for i := range n {
				must(parent.Send(i))
			}
		})
	}, func(w *worker.Worker[int, int], n int, done func()) (onMessage func(int)) {
		must(w.Send(n))
		step := countdown(n, done)
		return func(int) { step() }
	}),
	"worker-start": func(l *uv.Loop, n int, done func()) {
		inFlight(1, n, done, func(step func()) {
			whenFulfilled(worker.Start(l, func(*uv.Loop, *worker.Port[int, int]) {}).Wait(), step)
		})
	},
}, sections: []section{
	table{title: "Workers", ours: ours, rows: []row{
		{"worker-round-trip", 1e4, 2, node, 0},
		{"worker-records", 5e4, 2, node, 0},
		{"worker-burst", 2e5, 3, node, 0},
		{"worker-1MiB", 5e3, 2, node, 0},
		{"worker-start", 100, 1, node, 0},
	}, note: "Both threads are counted. Records make the round trip 48 at a time, and a burst goes one way. " +
		"One 1 MiB buffer goes back and forth; Node transfers it, and clones the rest, whereas we copy nothing."},
	growth{{"worker-burst", 1e5, 10, ours, 0}},
}}

// withWorker makes a workload whose rounds all use one worker.
func withWorker[T any](
	main func(*uv.Loop, *worker.Port[T, T]), round func(w *worker.Worker[T, T], n int, done func()) (onMessage func(T)),
) workload {
	var w *worker.Worker[T, T]
	var onMessage func(T)
	return func(l *uv.Loop, n int, done func()) {
		if w == nil {
			w = worker.Start(l, main)
			w.OnMessage(func(m T) { onMessage(m) })
		}
		onMessage = round(w, n, done)
	}
}

func echoed[T any](width int, message func(i int, last T) T) workload {
	return withWorker(func(_ *uv.Loop, parent *worker.Port[T, T]) {
		parent.OnMessage(func(m T) { must(parent.Send(m)) })
	}, func(w *worker.Worker[T, T], n int, done func()) (onMessage func(T)) {
		var last T
		var next func()
		sent := 0
		inFlight(width, n, done, func(step func()) {
			next = step
			sent++
			must(w.Send(message(sent, last)))
		})
		return func(m T) { last = m; next() }
	})
}

package main

import (
	"context"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
)

var handOffs = topic{workloads: map[string]workload{
	"local-tick":  withLocal("tick-chain"),
	"local-await": withLocal("await-interleaved"),
	"local-timer": withLocal("timer-fire"),
	"local-then":  withLocal("then-chain"),
	"local-run": func(l *uv.Loop, n int, done func()) {
		get := func() { requestID.Get(l) }
		for i := range n {
			requestID.Run(l, i, get)
		}
		done()
	},
	"cancel": repeated(func(l *uv.Loop, t *uv.Task, _ int) {
		ctx, cancel := l.WithCancel(context.Background())
		l.QueueMicrotask(cancel)
		_ = t.Wait(ctx)
	}),
	"with-timeout": repeated(func(l *uv.Loop, _ *uv.Task, _ int) {
		_, cancel := l.WithTimeout(context.Background(), time.Hour)
		cancel()
	}),
	"sleep-context": repeated(func(l *uv.Loop, t *uv.Task, _ int) {
		ctx, cancel := l.WithCancel(context.Background())
		sleep := l.SleepContext(ctx, time.Hour)
		cancel()
		_, _ = sleep.Await(t)
	}),
	"on-settled": func(l *uv.Loop, n int, done func()) {
		settled, step := uv.Resolved(l, 0), countdown(n, done)
		handler := func(int, error) { step() }
		for range n {
			settled.OnSettled(handler)
		}
	},
	"queue": func(l *uv.Loop, n int, done func()) {
		q := uv.NewQueue[int](l, 16)
		repeated(func(_ *uv.Loop, t *uv.Task, i int) { check(q.Send(context.Background(), t, i)) })(l, n, q.Close)
		l.Async(func(t *uv.Task) error {
			for range q.All(t) {
				n--
			}
			done()
			return nil
		})
	},
	"events": func(l *uv.Loop, n int, done func()) {
		var event events.Emitter[int]
		l.Async(func(t *uv.Task) error {
			defer done()
			for i, err := range uv.Events(context.Background(), t, &event) {
				if i == n-1 {
					return err
				}
				l.QueueMicrotask(func() { event.Emit(i + 1) })
			}
			return nil
		})
		event.Emit(0)
	},
	"single-flight": func(l *uv.Loop, n int, done func()) {
		flights, settled, step := uv.NewSingleFlight[int, int](l), uv.Resolved(l, 0), countdown(tasks, done)
		for task := range tasks {
			repeated(func(_ *uv.Loop, t *uv.Task, _ int) { must(flights.Do(task%10, settled.Await).Await(t)) })(l, n/tasks, step)
		}
	},
	"recv": func(l *uv.Loop, n int, done func()) {
		ch := make(chan int, 128)
		go func() {
			for i := range n {
				ch <- i
			}
		}()
		repeated(func(_ *uv.Loop, t *uv.Task, _ int) {
			_, _, err := uv.Recv(context.Background(), t, ch)
			check(err)
		})(l, n, done)
	},
	"send": func(l *uv.Loop, n int, done func()) {
		ch := make(chan int, 128)
		go func() {
			for range n {
				<-ch
			}
		}()
		repeated(func(_ *uv.Loop, t *uv.Task, i int) { check(uv.Send(context.Background(), t, ch, i)) })(l, n, done)
	},
	"lane": func(l *uv.Loop, n int, done func()) {
		lane := uv.NewLane(l)
		many(func(*uv.Loop, int) *uv.Promise[int] {
			return uv.GoOn(context.Background(), lane, func(context.Context) (int, error) { return 0, nil })
		})(l, n, done)
	},
}, sections: []section{
	table{title: "With a Local", ours: ours, rows: []row{
		{"local-tick", 1e6, 10, node, 2},
		{"local-await", 1e6, 5, node, 0.5},
		{"local-timer", 1e6, 2, node, 2},
		{"local-then", 1e6, 1, node, 0},
		{"local-run", 1e6, 1, node, 0},
	}, note: "Node has a value in an AsyncLocalStorage."},
	table{title: "Contexts and hand-offs", ours: ours, rows: []row{
		{"cancel", 5e4, 2, node, 0},
		{"with-timeout", 1e5, 2, node, 0},
		{"sleep-context", 2e4, 2, node, 0},
		{"on-settled", 1e5, 20, node, 0},
		{"queue", 5e5, 3, node, 0},
		{"events", 5e5, 3, node, 0},
		{"single-flight", 5e5, 3, node, 0},
		{"recv", 1e5, 2, node, 0},
		{"send", 1e5, 2, node, 0},
		{"lane", 5e4, 2, node, 0},
	}, note: "Node's queue is a stream in object mode. For `recv`, `send` and `lane`, its other end is a worker thread."},
}}

var requestID uv.Local[int]

func withLocal(name string) workload {
	return func(l *uv.Loop, n int, done func()) {
		requestID.Run(l, 1, func() { schedulingWorkloads[name](l, n, done) })
	}
}

// repeated makes a workload of one task that calls step n times.
func repeated(step func(l *uv.Loop, t *uv.Task, i int)) workload {
	return func(l *uv.Loop, n int, done func()) {
		l.Async(func(t *uv.Task) error {
			for i := range n {
				step(l, t, i)
			}
			done()
			return nil
		})
	}
}

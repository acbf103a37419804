package channels

import (
	"context"
	"time"

	"github.com/go-libuv/libuv/uv"
)

func waits(t *uv.Task, ctx context.Context, numbers chan int) {
	<-numbers                 // want `a receive from a channel blocks the loop: use uv.Recv`
	<-ctx.Done()              // want `a receive from a channel blocks the loop: use t.Wait\(ctx\)`
	<-time.After(time.Second) // want `a receive from a channel blocks the loop: use l.Sleep`
	numbers <- 1              // want `a send on a full channel blocks the loop: use uv.Send`
	for range numbers {       // want `a range over a channel blocks the loop: call uv.Recv`
	}
	select { // want `a select with no default blocks the loop: use uv.Recv or uv.Send`
	case n := <-numbers:
		_ = n
	case numbers <- 1:
	}
}

func tries(t *uv.Task, ctx context.Context, numbers, others chan int) {
	select {
	case n, ok := (<-numbers):
		_, _ = n, ok
	case <-ctx.Done():
		<-others // want `a receive`
	case numbers <- <-others: // want `a receive`
	case others <- 1:
	default:
	}
	close(numbers)
}

type request struct{ reply chan int }

func (r request) answer(t *uv.Task) { r.reply <- 1 }

func results(l *uv.Loop, names []string) {
	one, each := make(chan error, 1), make(chan string, len(names))
	queue, unbuffered := make(chan int, 100), make(chan int)
	waiters := map[string][]chan int{}
	waiters["a"] = append(waiters["a"], make(chan int, 1))
	_ = request{reply: make(chan int, 1)}
	l.Post(func() {
		one <- nil
		for _, name := range names {
			each <- name
		}
		for _, waiter := range waiters["a"] {
			waiter <- 1
		}
		queue <- 1      // want `a send`
		unbuffered <- 1 // want `a send`
	})
	<-one
}

var permits = make(chan struct{}, 10)

func limited(t *uv.Task) {
	select {
	case permits <- struct{}{}:
		defer func() { <-permits }()
	default:
	}
}

func releasesNothing(t *uv.Task) {
	<-permits // want `a receive`
}

func handOffs(ctx context.Context, t *uv.Task, numbers chan int) {
	uv.Recv(ctx, t, numbers)
	if uv.Send(ctx, t, permits, struct{}{}) != nil {
		return
	}
	defer func() { <-permits }()
}

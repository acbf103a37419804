package looptest

import (
	"context"
	"iter"
	"sync"
)

// runInOrder yields fn's results for 0 to count-1 in order, with up to width calls
// running at once. With a width of 1, none runs while the caller does.
func runInOrder[T any](ctx context.Context, count, width int, fn func(context.Context, int) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		var calls sync.WaitGroup
		defer calls.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		// Results may pile up behind a slow call, to the size of the window, so that it
		// holds up no other calls.
		running, window := make(chan struct{}, width), 4*width-3
		var pending []chan T
		for next := 0; next < count || len(pending) > 0; pending = pending[1:] {
			for ; next < count && len(pending) < window; next++ {
				i, result := next, make(chan T, 1)
				pending = append(pending, result)
				running <- struct{}{}
				calls.Go(func() {
					result <- fn(ctx, i)
					<-running
				})
			}
			if !yield(<-pending[0]) {
				return
			}
		}
	}
}

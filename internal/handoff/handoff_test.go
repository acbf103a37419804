package handoff_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/handoff"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

func TestABusyLoopKeepsBackpressureAndABlockedOneIsStillLeft(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		var q handoff.Queue
		var left atomic.Int32
		written, r := uv.WithResolvers[int](l)
		third, start := make(chan struct{}), time.Now()
		writer := uv.Go(l, func(context.Context) (struct{}, error) {
			defer close(third)
			for range 3 {
				gone, err := q.Write(l, make([]byte, handoff.MaxSize), func(tk *uv.Task, _ []byte) error {
					return testkit.ErrorOf(written.Await(tk))
				})
				if gone && err == nil {
					left.Add(1)
				}
			}
			return struct{}{}, nil
		})
		<-third
		assert.EqualValues(t, 3, left.Load())
		assert.GreaterOrEqual(t, time.Since(start), 400*time.Millisecond, "only the first may leave at once")
		assert.True(t, q.Owes())
		r.Resolve(0)
		q.Begin(l)
		testkit.Must(writer.Await(tk))
		assert.False(t, q.Owes())
	})
}

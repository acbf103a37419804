package testkit

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/uv"
)

// RunTask runs body as a new loop's main task, and requires that it gets to its end
// and that the loop then runs out of work. It includes [NoLeaks].
func RunTask(t testing.TB, body func(l *uv.Loop, tk *uv.Task)) {
	t.Helper()
	NoLeaks(t)
	finished := false
	require.NoError(t, uv.Run(func(l *uv.Loop) {
		Task(l, func(tk *uv.Task) {
			body(l, tk)
			finished = true
		})
	}))
	require.True(t, finished, "the task never finished")
}

// Task calls an async function that has no result.
func Task(l *uv.Loop, body func(tk *uv.Task)) *uv.Promise[struct{}] {
	return uv.Async(l, func(tk *uv.Task) (struct{}, error) {
		body(tk)
		return struct{}{}, nil
	})
}

// StartLoop returns a loop on a goroutine of its own, which must not fail, and is
// stopped at the end of the test. It includes [NoLeaks].
func StartLoop(t testing.TB) *uv.Loop {
	t.Helper()
	NoLeaks(t)
	l := Must(uv.Start())
	t.Cleanup(func() {
		l.Stop()
		require.NoError(t, l.Wait())
	})
	return l
}

// On runs body as a task of a loop from [StartLoop], and returns its result.
func On[T any](l *uv.Loop, body func(tk *uv.Task) T) T {
	return Must(uv.Call(context.Background(), l, func(tk *uv.Task) (T, error) { return body(tk), nil }))
}

// Never returns a promise that stays pending.
func Never(l *uv.Loop) *uv.Promise[int] {
	p, _ := uv.WithResolvers[int](l)
	return p
}

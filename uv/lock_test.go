package uv_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

func TestASemaphoreAdmitsSoManyInOrder(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		s, inside, most := uv.NewSemaphore(l, 3), 0, 0
		var order []int
		var tasks []*uv.Promise[struct{}]
		for i := range 10 {
			tasks = append(tasks, testkit.Task(l, func(tk *uv.Task) {
				require.NoError(t, s.Acquire(tk))
				defer s.Release()
				order, inside = append(order, i), inside+1
				most = max(most, inside)
				testkit.Must(l.Sleep(time.Millisecond).Await(tk))
				inside--
			}))
		}
		assert.False(t, s.TryAcquire())
		testkit.Must(uv.All(l, tasks...).Await(tk))
		assert.Equal(t, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, order)
		assert.Equal(t, 3, most)
		assert.ErrorContains(t, testkit.PanicOf(s.Release), "not held")
	})
}

func TestATaskThatGivesUpLeavesTheLockToTheNext(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		m := uv.NewMutex(l)
		require.NoError(t, m.Lock(tk))
		ctx, cancel := context.WithCancel(t.Context())
		impatient := uv.Async(l, func(tk *uv.Task) (int, error) { return 0, m.LockContext(ctx, tk) })
		patient := uv.Async(l, func(tk *uv.Task) (int, error) { return 0, m.Lock(tk) })
		cancel()
		assert.ErrorIs(t, testkit.ErrorOf(impatient.Await(tk)), context.Canceled)
		m.Unlock()
		assert.False(t, m.TryLock(), "it was passed on")
		assert.NoError(t, testkit.ErrorOf(patient.Await(tk)))
	})
}

func TestMisusedLocks(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		m := uv.NewMutex(l)
		assert.ErrorContains(t, testkit.PanicOf(m.Unlock), "not held")
		assert.ErrorIs(t, m.Lock(nil), uv.ErrWrongTask)
		require.NoError(t, m.Lock(tk))
		assert.ErrorIs(t, m.Lock(tk), uv.ErrDeadlock)
		testkit.Elsewhere(func() {
			assert.ErrorIs(t, m.Lock(tk), uv.ErrWrongGoroutine)
			assert.ErrorIs(t, testkit.PanicOf(m.Unlock), uv.ErrWrongGoroutine)
		})
		assert.ErrorContains(t, new(uv.Mutex).Lock(tk), "constructor")
		assert.ErrorContains(t, testkit.PanicOf(func() { uv.NewSemaphore(l, 0) }), "at least one")

		assert.Same(t, tk, l.CurrentTask())
		l.NextTick(func() { assert.Nil(t, l.CurrentTask()) })
	})
}

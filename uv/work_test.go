package uv_test

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

type offLoopFunc = func(context.Context) (int, error)

func offLoopForms(ctx context.Context) map[string]func(*uv.Loop, offLoopFunc) *uv.Promise[int] {
	return map[string]func(*uv.Loop, offLoopFunc) *uv.Promise[int]{
		"Work":        uv.Work[int],
		"Go":          uv.Go[int],
		"WorkContext": func(l *uv.Loop, fn offLoopFunc) *uv.Promise[int] { return uv.WorkContext(ctx, l, fn) },
		"GoContext":   func(l *uv.Loop, fn offLoopFunc) *uv.Promise[int] { return uv.GoContext(ctx, l, fn) },
	}
}

func TestOutcomesOffTheLoop(t *testing.T) {
	for name, begin := range offLoopForms(t.Context()) {
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
			assert.Equal(t, 7, testkit.Must(begin(l, func(ctx context.Context) (int, error) { return 7, ctx.Err() }).Await(tk)), name)
			for i, failure := range []struct {
				fn   offLoopFunc
				want error
			}{
				{func(context.Context) (int, error) { return 0, errBoom }, errBoom},
				{func(context.Context) (int, error) { panic(errBoom) }, errBoom},
				{func(context.Context) (int, error) { runtime.Goexit(); return 0, nil }, uv.ErrGoexit},
				{func(context.Context) (int, error) { l.NextTick(explode); return 0, nil }, uv.ErrWrongGoroutine},
			} {
				assert.ErrorIs(t, testkit.ErrorOf(begin(l, failure.fn).Await(tk)), failure.want, "%s %d", name, i)
			}
		})
	}
	assert.ErrorIs(t, uv.SetPoolSize(uv.PoolSize()), reqs.ErrPoolStarted)
}

func TestStoppingEndsAJobsContext(t *testing.T) {
	for name, begin := range offLoopForms(t.Context()) {
		cause := make(chan error, 1)
		require.NoError(t, run(t, func(l *uv.Loop) {
			begin(l, func(ctx context.Context) (int, error) {
				l.Stop()
				<-ctx.Done()
				cause <- context.Cause(ctx)
				return 0, ctx.Err()
			})
		}), name)
		assert.ErrorIs(t, <-cause, uv.ErrStopped, name)
	}
}

func TestCancellingQueuedWorkRejectsItAtOnce(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		defer testkit.BlockPool(t, l.Raw())()
		ctx, cancel := context.WithCancelCause(t.Context())
		queued := uv.WorkContext(ctx, l, func(context.Context) (int, error) { panic("the job ran") })
		cancel(errBoom)
		assert.Equal(t, errBoom, testkit.ErrorOf(queued.Await(tk)))
	})
}

func TestTheEndWaitsForRunningJobsAndCancelsTheRest(t *testing.T) {
	var started, finished atomic.Int64
	require.NoError(t, run(t, func(l *uv.Loop) {
		for range 5 * uv.PoolSize() {
			uv.Work(l, func(ctx context.Context) (int, error) {
				if started.Add(1) == int64(uv.PoolSize()) {
					l.Stop()
				}
				<-ctx.Done()
				time.Sleep(5 * time.Millisecond)
				finished.Add(1)
				return 0, nil
			})
		}
	}))
	assert.EqualValues(t, uv.PoolSize(), started.Load())
	assert.EqualValues(t, uv.PoolSize(), finished.Load())
}

func TestJobsThatWaitForTheirOwnPoolGetAnError(t *testing.T) {
	for name, usePool := range map[string]func(tk *uv.Task) (int, error){
		"a job": func(tk *uv.Task) (int, error) {
			return uv.Work(tk.Loop(), func(context.Context) (int, error) { return 0, nil }).Await(tk)
		},
		"a file": func(tk *uv.Task) (int, error) {
			data, err := uvfs.ReadFile(tk.Loop(), "doc.go").Await(tk)
			return len(data), err
		},
	} {
		failures := 0
		for _, result := range fillThePoolWithCalls(t, usePool) {
			if result.Err != nil {
				assert.ErrorIs(t, result.Err, uv.ErrDeadlock, name)
				failures++
			}
		}
		assert.NotZero(t, failures, name)
	}
}

func TestJobsThatWaitForATimerAreLeftAlone(t *testing.T) {
	for _, result := range fillThePoolWithCalls(t, func(tk *uv.Task) (int, error) {
		l := tk.Loop()
		l.EmptySnapshot().Run(func() { uv.Work(l, func(context.Context) (int, error) { return 0, nil }) }) // somebody else's
		return 0, testkit.ErrorOf(l.Sleep(100 * time.Millisecond).Await(tk))
	}) {
		assert.NoError(t, result.Err)
	}
}

func fillThePoolWithCalls(t *testing.T, body func(*uv.Task) (int, error)) (results []uv.Result[int]) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		var begun sync.WaitGroup
		begun.Add(uv.PoolSize())
		var jobs []*uv.Promise[int]
		for range uv.PoolSize() {
			jobs = append(jobs, uv.Work(l, func(ctx context.Context) (int, error) {
				begun.Done()
				begun.Wait()
				return uv.Call(ctx, l, body)
			}))
		}
		results = testkit.Must(uv.AllSettled(l, jobs...).Await(tk))
	})
	return results
}

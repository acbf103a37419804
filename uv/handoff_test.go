package uv_test

import (
	"context"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
)

func upTo(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

func TestRecvLosesNoValueToACancel(t *testing.T) {
	const total = 500
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		ch := make(chan int)
		go func() {
			defer close(ch)
			for i := range total {
				ch <- i
			}
		}()
		var got []int
		for open := true; open; {
			ctx, cancel := l.WithCancel(t.Context())
			l.SetImmediate(cancel)
			v, ok, err := uv.Recv(ctx, tk, ch)
			if ok {
				got = append(got, v)
			}
			open = ok || err != nil
		}
		assert.Equal(t, upTo(total), got)
	})
}

func TestTasksKeepTheirOrderOnAChannel(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		ch, got := make(chan int), make([]int, 50)
		var tasks []*uv.Promise[struct{}]
		for i := range got {
			tasks = append(tasks, l.Async(func(tk *uv.Task) error { return uv.Send(t.Context(), tk, ch, i) }))
		}
		for i := range got {
			tasks = append(tasks, l.Async(func(tk *uv.Task) (err error) {
				got[i], _, err = uv.Recv(t.Context(), tk, ch)
				return err
			}))
		}
		testkit.Must(uv.All(l, tasks...).Await(tk))
		assert.Equal(t, upTo(len(got)), got)
	})
}

func TestAChannelThatIsAlwaysReadyLetsTheLoopTurn(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		ch, fired := make(chan int), false
		close(ch)
		l.SetTimeout(0, func() { fired = true })
		for !fired {
			_, ok, err := uv.Recv(t.Context(), tk, ch)
			require.NoError(t, err)
			require.False(t, ok)
		}
	})
}

func TestAValueTakenAsTheLoopStopsIsReturned(t *testing.T) {
	got := 0
	require.NoError(t, run(t, func(l *uv.Loop) {
		ch := make(chan int)
		for range 2 {
			testkit.Task(l, func(tk *uv.Task) {
				v, _, _ := uv.Recv(t.Context(), tk, ch)
				got += v
			})
		}
		testkit.Task(l, func(tk *uv.Task) { t.Error(uv.Send(t.Context(), tk, make(chan int), 1)) })
		ch <- 7
		l.Stop()
	}))
	assert.Equal(t, 7, got)
}

func TestChannelsThatCannotBeUsed(t *testing.T) {
	testkit.RunTask(t, func(_ *uv.Loop, tk *uv.Task) {
		ch := make(chan int)
		close(ch)
		assert.ErrorIs(t, uv.Send(t.Context(), tk, ch, 1), uv.ErrChannelClosed)
		assert.ErrorContains(t, uv.Send(t.Context(), tk, nil, 1), "nil channel")
		_, _, err := uv.Recv[int](t.Context(), tk, nil)
		assert.ErrorContains(t, err, "nil channel")
	})
}

func TestAQueueKeepsOrderAndPushesBack(t *testing.T) {
	for capacity := range 3 {
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
			q, sent := uv.NewQueue[int](l, capacity), 0
			var senders []*uv.Promise[struct{}]
			for i := range 10 {
				senders = append(senders, l.Async(func(tk *uv.Task) error {
					defer func() { sent++ }()
					return q.Send(t.Context(), tk, i)
				}))
			}
			assert.Equal(t, []int{capacity, capacity}, []int{sent, q.Len()})
			assert.False(t, q.TrySend(-1))
			uv.All(l, senders...).Finally(q.Close)
			for first := range q.All(tk) {
				assert.Zero(t, first)
				break
			}
			assert.Equal(t, upTo(10)[1:], slices.Collect(q.All(tk)))
		})
	}
}

func TestAClosedQueueRefusesSendersAndIsDrained(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		q := uv.NewQueue[int](l, 1)
		require.True(t, q.TrySend(1))
		l.NextTick(q.Close)
		for range 2 { // while it waits, and afterwards
			assert.ErrorIs(t, q.Send(t.Context(), tk, 2), uv.ErrQueueClosed)
		}
		assert.Equal(t, []int{1}, slices.Collect(q.All(tk)))
		assert.False(t, q.TrySend(3))
	})
}

func TestMisuseOfHandOffs(t *testing.T) {
	nothing := func(context.Context) (int, error) { return 0, nil }
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		var zero uv.Queue[int]
		q, lane, flights := uv.NewQueue[int](l, 1), uv.NewLane(l), uv.NewSingleFlight[int, int](l)
		assert.ErrorContains(t, zero.Send(t.Context(), tk, 1), "zero value")
		for _, call := range []func(){
			zero.Close,
			func() { zero.TrySend(1) },
			func() { uv.GoOn(t.Context(), nil, nothing) },
			func() { new(uv.SingleFlight[int, int]).Forget(1) },
		} {
			assert.ErrorContains(t, testkit.PanicOf(call), "zero value")
		}
		assert.ErrorContains(t, testkit.PanicOf(func() { uv.NewQueue[int](l, -1) }), "negative")
		testkit.Elsewhere(func() {
			for _, call := range []func(){
				q.Close,
				func() { q.TryRecv() },
				func() { _ = slices.Collect(q.All(tk)) },
				func() { uv.GoOn(t.Context(), lane, nothing) },
				func() { flights.Do(1, func(*uv.Task) (int, error) { return 0, nil }) },
			} {
				assert.ErrorIs(t, testkit.PanicOf(call), uv.ErrWrongGoroutine)
			}
		})
	})
}

func TestALaneRunsAndSettlesInOrderWhateverItsCallsDo(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		lane := uv.NewLane(l)
		var ran, settled, wantRan []int // ran has no lock, for the race detector's sake
		var last *uv.Promise[int]
		for i := range 100 {
			ctx, want := t.Context(), []error{nil, errBoom, uv.ErrGoexit, context.Canceled}[i%4]
			if i%4 == 3 {
				ctx = cancelled
			} else {
				wantRan = append(wantRan, i)
			}
			last = uv.GoOn(ctx, lane, func(context.Context) (int, error) {
				ran = append(ran, i)
				[]func(){runtime.Gosched, explode, runtime.Goexit}[i%4]()
				return i, nil
			})
			last.OnSettled(func(_ int, err error) {
				assert.ErrorIs(t, err, want)
				settled = append(settled, i)
			})
		}
		_, _ = last.Await(tk)
		assert.Equal(t, wantRan, ran)
		assert.Equal(t, upTo(100), settled)
	})
}

func TestALaneSkipsItsCallsOnceTheLoopHasStopped(t *testing.T) {
	require.NoError(t, run(t, func(l *uv.Loop) {
		lane := uv.NewLane(l)
		uv.GoOn(t.Context(), lane, func(ctx context.Context) (int, error) {
			l.Stop()
			<-ctx.Done()
			return 0, nil
		})
		uv.GoOn(t.Context(), lane, func(context.Context) (int, error) {
			t.Error("it ran")
			return 0, nil
		})
	}))
}

func TestASingleFlightSharesOnlyTheCallThatIsUnderWay(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		flights, calls := uv.NewSingleFlight[string, int](l), 0
		load := func(tk *uv.Task) (int, error) {
			calls++
			call := calls
			return call, testkit.ErrorOf(l.Sleep(time.Millisecond).Await(tk))
		}
		first, shared, other := flights.Do("a", load), flights.Do("a", load), flights.Do("b", load)
		flights.Forget("a")
		assert.Equal(t, []int{1, 1, 2, 3}, testkit.Must(uv.All(l, first, shared, other, flights.Do("a", load)).Await(tk)))

		_, err := flights.Do("a", func(*uv.Task) (int, error) { panic(errBoom) }).Await(tk)
		assert.ErrorIs(t, err, errBoom)
		_, err = flights.Do("a", func(tk *uv.Task) (int, error) { return flights.Do("a", load).Await(tk) }).Await(tk)
		assert.ErrorIs(t, err, uv.ErrDeadlock)
		assert.Equal(t, 4, testkit.Must(flights.Do("a", load).Await(tk)))
	})
}

func TestEventsAreKeptWhileTheBodyAwaits(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		var numbers events.Emitter[int]
		ctx, cancel := l.WithCancel(t.Context())
		l.SetImmediate(func() {
			for i := range 5 {
				numbers.Emit(i)
			}
			cancel()
			numbers.Emit(5)
		})
		var tr trace
		for n, err := range uv.Events(ctx, tk, &numbers) {
			tr.add(n, " ", err)
			testkit.Must(l.Sleep(0).Await(tk))
		}
		assert.Equal(t, trace{"0 <nil>", "1 <nil>", "2 <nil>", "3 <nil>", "4 <nil>", "0 context canceled"}, tr)

		l.NextTick(func() { numbers.Emit(1) })
		for range uv.Events(t.Context(), tk, &numbers) {
			break
		}
		assert.Zero(t, numbers.Len())
	})
}

func TestARangeOverEventsThatFallsBehindIsToldSo(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		var signal events.Emitter[struct{}]
		l.NextTick(func() {
			for range uv.MaxPendingEvents + 2 {
				signal.Emit(struct{}{})
			}
		})
		count, last := 0, error(nil)
		for _, last = range uv.Events(t.Context(), tk, &signal) {
			count++
		}
		assert.ErrorIs(t, last, uv.ErrTooManyEvents)
		assert.Equal(t, uv.MaxPendingEvents+2, count)
	})
}

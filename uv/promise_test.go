package uv_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

// Scenarios cover the general forms against Node. These are the shorthands, with
// the microtask in which JavaScript runs a handler on their result.
func TestTimingAndOutcomeOfEachForm(t *testing.T) {
	type promise = *uv.Promise[int]
	double := func(v int) (int, error) { return 2 * v, nil }
	recovered := func(error) (int, error) { return -1, nil }
	forms := []struct {
		name      string
		build     func(l *uv.Loop, good, bad promise) promise
		microtask int
		value     int
		err       error
	}{
		{"then", func(_ *uv.Loop, good, _ promise) promise { return uv.Then(good, double) }, 2, 6, nil},
		{"then skipped", func(_ *uv.Loop, _, bad promise) promise { return uv.Then(bad, double) }, 2, 0, errBoom},
		{"then fails", func(_ *uv.Loop, good, _ promise) promise {
			return uv.Then(good, func(int) (int, error) { return 9, errBoom })
		}, 2, 0, errBoom},
		{"then panics", func(_ *uv.Loop, good, _ promise) promise {
			return uv.Then(good, func(int) (int, error) { panic(errBoom) })
		}, 2, 0, errBoom},
		{"then promise", func(_ *uv.Loop, good, _ promise) promise {
			return uv.ThenPromise(good, func(int) promise { return good })
		}, 4, 3, nil},
		{"then promise skipped", func(_ *uv.Loop, good, bad promise) promise {
			return uv.ThenPromise(bad, func(int) promise { return good })
		}, 2, 0, errBoom},
		{"two handlers, value", func(_ *uv.Loop, good, _ promise) promise { return uv.ThenCatch(good, double, recovered) }, 2, 6, nil},
		{"two handlers, error", func(_ *uv.Loop, _, bad promise) promise { return uv.ThenCatch(bad, double, recovered) }, 2, -1, nil},
		{"catch", func(_ *uv.Loop, _, bad promise) promise { return bad.Catch(recovered) }, 2, -1, nil},
		{"catch skipped", func(_ *uv.Loop, good, _ promise) promise { return good.Catch(recovered) }, 2, 3, nil},
		{"finally", func(_ *uv.Loop, good, _ promise) promise { return good.Finally(func() {}) }, 4, 3, nil},
		{"finally on error", func(_ *uv.Loop, _, bad promise) promise { return bad.Finally(func() {}) }, 4, 0, errBoom},
		{"finally panics", func(_ *uv.Loop, good, _ promise) promise { return good.Finally(explode) }, 2, 0, errBoom},
		{"convert", func(_ *uv.Loop, good, _ promise) promise {
			return uv.Convert(uv.Convert(uv.Then(good, double), strconv.Itoa), func(s string) int { return len(s) })
		}, 2, 1, nil},
		{"executor panics", func(l *uv.Loop, _, _ promise) promise {
			return uv.NewPromise(l, func(uv.Resolver[int]) { explode() })
		}, 1, 0, errBoom},
		{"async", func(l *uv.Loop, good, _ promise) promise { return uv.Async(l, good.Await) }, 2, 3, nil},
		{"timeout in time", func(_ *uv.Loop, good, _ promise) promise { return good.Timeout(time.Hour) }, 2, 3, nil},
	}
	for _, form := range forms {
		t.Run(form.name, func(t *testing.T) {
			microtask, seenIn := 1, 0
			require.NoError(t, run(t, func(l *uv.Loop) {
				bad := uv.Rejected[int](l, errBoom)
				bad.Catch(recovered)
				uv.Handle(form.build(l, uv.Resolved(l, 3), bad), func(v int, err error, _ uv.Resolver[int]) {
					seenIn = microtask
					assert.Equal(t, form.value, v)
					assert.ErrorIs(t, err, form.err)
				})
				var count func()
				count = func() {
					microtask++
					if microtask < 9 {
						l.QueueMicrotask(count)
					}
				}
				l.QueueMicrotask(count)
			}))
			assert.Equal(t, form.microtask, seenIn)
		})
	}
}

func TestMisusedPromisesAreRejectedClearly(t *testing.T) {
	other := testkit.StartLoop(t)
	foreign := testkit.Must(uv.Call(t.Context(), other, func(*uv.Task) (*uv.Promise[int], error) {
		return uv.Resolved(other, 1), nil
	}))
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for message, source := range map[string]*uv.Promise[int]{"nil promise": nil, "another loop": foreign} {
			adopting := uv.ThenPromise(uv.Resolved(l, 0), func(int) *uv.Promise[int] { return source })
			assert.ErrorContains(t, testkit.ErrorOf(adopting.Await(tk)), message)
			assert.ErrorContains(t, testkit.ErrorOf(source.Await(tk)), message)
			assert.ErrorContains(t, testkit.PanicOf(func() { uv.Race(l, source) }), message)
		}
		p, r := uv.WithResolvers[int](l)
		r.Adopt(p)
		assert.ErrorIs(t, testkit.ErrorOf(p.Await(tk)), uv.ErrCycle)
		assert.ErrorContains(t, testkit.ErrorOf(uv.Rejected[int](l, nil).Await(tk)), "nil error")
		assert.ErrorContains(t, testkit.PanicOf(func() { uv.Resolver[int]{}.Resolve(1) }), "nil promise")
	})
}

func TestTimeoutAndAnyErrors(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		slow, r := uv.WithResolvers[int](l)
		err := testkit.ErrorOf(slow.Timeout(time.Millisecond).Await(tk))
		for _, target := range []error{uv.ErrTimeout, context.DeadlineExceeded, os.ErrDeadlineExceeded} {
			assert.ErrorIs(t, err, target)
		}
		r.Reject(errors.New("too late to be unhandled"))

		err = testkit.ErrorOf(uv.Any(l, uv.Rejected[int](l, errBoom), uv.Rejected[int](l, os.ErrClosed)).Await(tk))
		assert.ErrorIs(t, err, os.ErrClosed)
		assert.EqualError(t, err, "all 2 promises were rejected: [boom file already closed]")
	})
}

func TestLongChainsKeepEveryValue(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		links := []*uv.Promise[int]{uv.Resolved(l, 0)}
		for i := range 1000 {
			source := links[i]
			if i%300 == 299 { // a change of type starts a new run
				source = uv.Then(uv.Then(source, func(v int) (string, error) { return strconv.Itoa(v), nil }), strconv.Atoi)
			}
			links = append(links, uv.Then(source, func(v int) (int, error) { return v + 1, nil }))
		}
		for i, v := range testkit.Must(uv.All(l, links...).Await(tk)) {
			assert.Equal(t, i, v)
		}
	})
}

// A long chain is stored differently, and that must not show.
func TestLongChainsBehaveAsShortOnes(t *testing.T) {
	traceOf := func(seed uint64, interrupted bool) (got trace) {
		random := rand.New(rand.NewPCG(seed, 0))
		require.NoError(t, run(t, func(l *uv.Loop) {
			l.OnUnhandledRejection(func(r *uv.Rejection) { got.add("unhandled ", r.Reason) })
			links := []*uv.Promise[int]{uv.Resolved(l, 0)}
			for i := range 600 {
				if interrupted {
					uv.Convert(testkit.Never(l), strconv.Itoa).Finally(explode)
				}
				roll := random.IntN(10)
				links = append(links, uv.Handle(links[i], func(v int, err error, r uv.Resolver[int]) {
					got.add(i, v, err)
					switch roll {
					case 0:
						r.Reject(errors.New(strconv.Itoa(i)))
					case 1:
						r.Adopt(links[i/2])
					case 2:
						l.SetImmediate(func() { r.Resolve(i) })
					default:
						r.Resolve(v + 1)
					}
				}))
				if watched := random.IntN(20 * len(links)); watched < len(links) {
					testkit.Task(l, func(tk *uv.Task) { got.add(links[watched].Await(tk)) })
				}
			}
		}))
		return got
	}
	for seed := range uint64(20) {
		assert.Equal(t, traceOf(seed, true), traceOf(seed, false), "seed %d", seed)
	}
}

func TestOnSettledRunsInThePlaceOfAHandlerAndEndsTheChain(t *testing.T) {
	var tr trace
	err := run(t, func(l *uv.Loop) {
		p := uv.Rejected[int](l, errBoom)
		l.QueueMicrotask(tr.note("before"))
		p.OnSettled(func(_ int, err error) { tr.add(err) })
		l.QueueMicrotask(tr.note("after"))
		l.Sleep(0).OnSettled(func(struct{}, error) { panic("uncaught") })
	})
	assert.Equal(t, trace{"before", "boom", "after"}, tr)
	assert.IsType(t, new(uv.PanicError), err)
}

func TestAConvertedPromiseThatLostARaceStillSettles(t *testing.T) {
	for _, want := range []error{nil, errBoom} {
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
			source, r := uv.WithResolvers[int](l)
			before, after := uv.Convert(source, func(n int) int { return -n }), uv.Convert(source, func(n int) int { return -n })
			testkit.Must(uv.Race(l, before, after, uv.Resolved(l, 0)).Await(tk))
			l.SetImmediate(func() { r.Settle(1, want) })
			for _, converted := range []*uv.Promise[int]{before, after} { // the source settles
				n, err := converted.Await(tk)
				assert.Equal(t, want, err)
				assert.True(t, n == -1 || err != nil)
			}
		})
	}
}

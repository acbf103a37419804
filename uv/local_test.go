package uv_test

import (
	"bytes"
	"context"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

// schedulers has every way to have fn called later.
var schedulers = map[string]func(l *uv.Loop, fn func()){
	"tick":      (*uv.Loop).NextTick,
	"microtask": (*uv.Loop).QueueMicrotask,
	"timeout":   func(l *uv.Loop, fn func()) { l.SetTimeout(0, fn) },
	"immediate": func(l *uv.Loop, fn func()) { l.SetImmediate(fn) },
	"post":      func(l *uv.Loop, fn func()) { _ = l.Post(fn) },
	"handler":   func(l *uv.Loop, fn func()) { l.Sleep(0).Finally(fn) },
	"last handler": func(l *uv.Loop, fn func()) {
		uv.Go(l, func(context.Context) (int, error) { return 0, nil }).OnSettled(func(int, error) { fn() })
	},
	"end of a long chain": func(l *uv.Loop, fn func()) {
		p := uv.Work(l, func(context.Context) (int, error) { return 0, nil })
		for i := range 300 {
			p = uv.Then(p, func(int) (int, error) {
				if i == 299 {
					fn()
				}
				return 0, nil
			})
		}
	},
	"await": func(l *uv.Loop, fn func()) {
		testkit.Task(l, func(tk *uv.Task) {
			testkit.Must(l.Sleep(0).Await(tk))
			fn()
		})
	},
	"context": func(l *uv.Loop, fn func()) {
		ctx, cancel := l.WithCancel(context.Background())
		l.OnDone(ctx, func(error) { fn() })
		l.EmptySnapshot().Run(cancel)
	},
	"handle": func(l *uv.Loop, fn func()) {
		idle := testkit.Must(handles.NewIdle(l.Raw()))
		l.EmptySnapshot().Run(func() { _ = idle.Close(fn) })
	},
}

func TestALocalFollowsEveryCallbackAndNoOther(t *testing.T) {
	var id uv.Local[string]
	for _, rule := range []uv.CheckpointRule{uv.Node11, uv.Node10, uv.Browser} {
		for first, scheduleFirst := range schedulers {
			calls := 0
			require.NoError(t, run(t, func(l *uv.Loop) {
				expect := func(want, second string) func() {
					return func() {
						got, ok := id.Get(l)
						assert.Equal(t, want, got, "%s, then %s", first, second)
						assert.Equal(t, want != "", ok)
						calls++
					}
				}
				for second, scheduleSecond := range schedulers {
					for _, value := range []string{"a", "b"} {
						id.Run(l, value, func() { scheduleFirst(l, func() { scheduleSecond(l, expect(value, second)) }) })
						scheduleFirst(l, func() { scheduleSecond(l, expect("", second)) })
					}
				}
				l.OnExit(func(error) { expect("", "exit")() })
			}, uv.WithCheckpoints(rule)))
			assert.Equal(t, 4*len(schedulers)+1, calls, first)
		}
	}
}

func TestATaskKeepsItsValuesAcrossAwaitsAndGivesNoneToTheNext(t *testing.T) {
	var id, user uv.Local[int]
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		get := func(k *uv.Local[int]) int { v, _ := k.Get(l); return v }
		var tasks []*uv.Promise[struct{}]
		for i := 1; i <= 3; i++ {
			tasks = append(tasks, testkit.Task(l, func(tk *uv.Task) {
				id.Run(l, i, func() {
					user.Run(l, 10*i, func() {
						id.Run(l, -i, func() {
							testkit.Must(l.Sleep(0).Await(tk))
							assert.Equal(t, []int{-i, 10 * i}, []int{get(&id), get(&user)})
						})
						testkit.Must(uv.Resolved(l, 0).Await(tk))
						assert.Equal(t, []int{i, 10 * i}, []int{get(&id), get(&user)})
					})
				})
				assert.Zero(t, get(&id))
			}))
			assert.Zero(t, get(&id))
		}
		testkit.Must(uv.All(l, tasks...).Await(tk))
		testkit.Task(l, func(*uv.Task) { assert.Zero(t, get(&id)+get(&user)) })
	})
}

func TestAPanicLeavesNoValueBehind(t *testing.T) {
	var id uv.Local[string]
	for name, schedule := range schedulers {
		var seen []string
		require.NoError(t, run(t, func(l *uv.Loop) {
			see := func() { v, _ := id.Get(l); seen = append(seen, v) }
			l.OnUncaught(func(error) { see() })
			id.Run(l, "thrower", func() { schedule(l, explode) })
			schedule(l, see)
		}))
		assert.ElementsMatch(t, []string{"thrower", ""}, seen, name)
	}
}

func TestAValueThatIsSetAgainIsNotKept(t *testing.T) {
	var a, b uv.Local[[]byte]
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		before := testkit.LiveHeap()
		done, r := uv.WithResolvers[int64](l)
		var again func(left int)
		again = func(left int) {
			if left == 0 {
				r.Resolve(testkit.LiveHeap() - before)
				return
			}
			a.Run(l, make([]byte, 4<<10), func() { b.Run(l, nil, func() { l.NextTick(func() { again(left - 1) }) }) })
		}
		again(2000)
		assert.Less(t, testkit.Must(done.Await(tk)), int64(512<<10))
	})
}

func TestALocalHasNoValueOffItsLoop(t *testing.T) {
	var failure uv.Local[error]
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		failure.Run(l, nil, func() {
			_, ok := failure.Get(l)
			assert.True(t, ok)
			snapshot := l.Snapshot()
			testkit.Elsewhere(func() {
				_, ok := failure.Get(l)
				assert.False(t, ok)
				assert.ErrorIs(t, testkit.PanicOf(func() { failure.Run(l, nil, func() {}) }), uv.ErrWrongGoroutine)
				assert.ErrorIs(t, testkit.PanicOf(func() { snapshot.Run(func() {}) }), uv.ErrWrongGoroutine)
			})
		})
		assert.ErrorContains(t, testkit.PanicOf(func() { uv.Snapshot{}.Run(func() {}) }), "zero value")
	})
}

func TestATaskHasTheProfilerLabelsOfItsStarter(t *testing.T) {
	ownLabels := func(*uv.Task) (string, error) {
		var profile bytes.Buffer
		err := pprof.Lookup("goroutine").WriteTo(&profile, 1)
		for goroutine := range strings.SplitSeq(profile.String(), "\n\n") {
			if strings.Contains(goroutine, "pprof.writeGoroutine") {
				return goroutine, err
			}
		}
		return "", err
	}
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for _, job := range []string{"first", "second"} {
			pprof.Do(t.Context(), pprof.Labels("job", job), func(context.Context) {
				assert.Contains(t, testkit.Must(uv.Async(l, ownLabels).Await(tk)), `"job":"`+job+`"`)
			})
		}
		assert.NotContains(t, testkit.Must(uv.Async(l, ownLabels).Await(tk)), "labels:")
	})
}

func TestALineagePassesOnlyToTheTasksThatATaskStarts(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		lineageOfNewTask := func() (lineage uv.Lineage) {
			testkit.Task(l, func(*uv.Task) { testkit.Task(l, func(tk *uv.Task) { lineage = tk.Lineage() }) })
			return lineage
		}
		assert.Zero(t, lineageOfNewTask())
		first := tk.BeginLineage()
		assert.Equal(t, first, lineageOfNewTask())
		assert.NotEqual(t, first, tk.BeginLineage())
		l.NextTick(func() {
			assert.Zero(t, lineageOfNewTask())
			assert.ErrorIs(t, testkit.PanicOf(func() { tk.BeginLineage() }), uv.ErrWrongTask)
		})
	})
}

func TestATimeoutThatIsRevivedTakesTheValuesOfItsReviver(t *testing.T) {
	var id uv.Local[string]
	var seen []string
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		var timer *uv.Timer
		id.Run(l, "maker", func() { timer = l.SetTimeout(0, func() { v, _ := id.Get(l); seen = append(seen, v) }) })
		for _, refresher := range []string{"while pending", "after it fired"} {
			id.Run(l, refresher, timer.Refresh)
			testkit.Must(l.Sleep(0).Await(tk))
		}
	})
	assert.Equal(t, []string{"maker", "after it fired"}, seen)
}

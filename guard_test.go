package libuv_test

import (
	"errors"
	"io/fs"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
)

// callbackKinds each arrange for fn to be called soon.
var callbackKinds = map[string]func(loop *libuv.Loop, fn func()) error{
	"timer":   func(l *libuv.Loop, fn func()) error { return testkit.Must(handles.NewTimer(l)).Start(0, 0, fn) },
	"idle":    func(l *libuv.Loop, fn func()) error { return testkit.Must(handles.NewIdle(l)).Start(fn) },
	"prepare": func(l *libuv.Loop, fn func()) error { return testkit.Must(handles.NewPrepare(l)).Start(fn) },
	"check":   func(l *libuv.Loop, fn func()) error { return testkit.Must(handles.NewCheck(l)).Start(fn) },
	"async":   func(l *libuv.Loop, fn func()) error { return testkit.Must(handles.NewAsync(l, fn)).Send() },
	"close":   func(l *libuv.Loop, fn func()) error { return testkit.Must(handles.NewIdle(l)).Close(fn) },
	"work": func(l *libuv.Loop, fn func()) error {
		_, err := reqs.QueueWork(l, func() {}, func(error) { fn() })
		return err
	},
	"stat": func(l *libuv.Loop, fn func()) error {
		_, err := reqs.Stat(l, ".", func(fs.FileInfo, error) { fn() })
		return err
	},
}

var errBoom = errors.New("boom")

func explode() { panic(errBoom) }

func spinningLoop(t *testing.T) *libuv.Loop {
	loop := testkit.NewLoop(t)
	require.NoError(t, testkit.Must(handles.NewIdle(loop)).Spin())
	return loop
}

func TestAPanicResurfacesFromRunAndTheLoopGoesOn(t *testing.T) {
	for kind, arrange := range callbackKinds {
		t.Run(kind, func(t *testing.T) {
			loop, exploded := spinningLoop(t), false
			require.NoError(t, arrange(loop, func() {
				if !exploded {
					exploded = true
					explode()
				}
			}))
			var failure *libuv.PanicError
			require.ErrorAs(t, testkit.PanicOf(func() { testkit.Run(t, loop) }), &failure)
			assert.ErrorIs(t, failure, errBoom)
			assert.Contains(t, string(failure.Stack), "libuv_test.explode")

			after(t, loop, time.Millisecond, func() { assert.NoError(t, loop.Stop()) })
			assert.True(t, testkit.Run(t, loop))
		})
	}
}

func TestEveryPanicOfATurnIsReported(t *testing.T) {
	loop := testkit.NewLoop(t)
	after(t, loop, 0, func() { panic("first") })
	after(t, loop, 0, func() { panic("second") })
	err := testkit.PanicOf(func() { testkit.Run(t, loop) })
	assert.Regexp(t, "(?s)^panic: first.*panic: second", err.Error())
}

func TestGoexitClosesTheLoop(t *testing.T) {
	for kind, arrange := range callbackKinds {
		t.Run(kind, func(t *testing.T) {
			loop := spinningLoop(t)
			// Several at once, so that libuv holds the others in a list on its stack.
			calls, closes, jobs := 0, 0, 0
			for range 3 {
				require.NoError(t, arrange(loop, func() {
					calls++
					runtime.Goexit()
				}))
			}
			time.Sleep(2 * time.Millisecond)
			require.NoError(t, callbackKinds["close"](loop, func() { closes++ }))
			for range 10 {
				testkit.Must(reqs.QueueWork(loop, func() { time.Sleep(5 * time.Millisecond) }, func(error) { jobs++ }))
			}
			testkit.Elsewhere(func() {
				testkit.Run(t, loop)
				t.Error("Run returned")
			})
			assert.ErrorIs(t, loop.Close(), libuv.ErrClosed)
			assert.Equal(t, 1, closes)
			assert.Equal(t, 10, jobs)
			if owed := kind == "close" || kind == "work" || kind == "stat"; owed {
				assert.Equal(t, 3, calls)
			} else {
				assert.Equal(t, 1, calls)
			}
		})
	}
}

func TestNilCallbacksAreRefused(t *testing.T) {
	loop := testkit.NewLoop(t)
	_, asyncErr := handles.NewAsync(loop, nil)
	_, jobErr := reqs.QueueWork(loop, nil, func(error) {})
	_, doneErr := reqs.QueueWork(loop, func() {}, nil)
	_, statErr := reqs.Stat(loop, ".", nil)
	errs := []error{asyncErr, jobErr, doneErr, statErr}
	for _, kind := range []string{"timer", "idle", "prepare", "check"} {
		errs = append(errs, callbackKinds[kind](loop, nil))
	}
	for _, err := range errs {
		assert.ErrorIs(t, err, libuv.ErrNilCallback)
		assert.ErrorIs(t, err, libuv.EINVAL)
	}
	assert.False(t, loop.Alive())
}

func TestWhatNothingRefersToSurvivesCollection(t *testing.T) {
	for kind, arrange := range callbackKinds {
		t.Run(kind, func(t *testing.T) {
			loop, seen := spinningLoop(t), ""
			payload := []byte(kind)
			require.NoError(t, arrange(loop, func() {
				seen = string(payload)
				assert.NoError(t, loop.Stop())
			}))
			runtime.GC()
			runtime.GC()
			testkit.Run(t, loop)
			assert.Equal(t, kind, seen)
		})
	}
}

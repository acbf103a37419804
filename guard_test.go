package libuv_test

import (
	"errors"
	"io/fs"
	"net/netip"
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
	"read": func(l *libuv.Loop, fn func()) error {
		pipe := lonePipe(l)
		return errors.Join(testkit.ErrorOf(pipe.Shutdown(nil)), pipe.ReadStart(func([]byte, error) { fn() }))
	},
	"write": func(l *libuv.Loop, fn func()) error {
		return testkit.ErrorOf(lonePipe(l).Write([]byte("x"), func(error) { fn() }))
	},
	"recv": func(l *libuv.Loop, fn func()) error {
		udp := testkit.Must(handles.NewUDP(l))
		err := udp.Bind(netip.MustParseAddrPort("127.0.0.1:0"), 0)
		return errors.Join(err, udp.TrySend(nil, testkit.Must(udp.LocalAddr())), udp.RecvStart(func(handles.Datagram, error) { fn() }))
	},
	"exit": func(l *libuv.Loop, fn func()) error {
		return testkit.ErrorOf(handles.Spawn(l, handles.ProcessOptions{File: testkit.ByPlatform("true", "cmd")}, func(handles.Exit) { fn() }))
	},
	"random": func(l *libuv.Loop, fn func()) error {
		return testkit.ErrorOf(reqs.ReadRandom(l, make([]byte, 8), func(error) { fn() }))
	},
	"work": func(l *libuv.Loop, fn func()) error {
		_, err := reqs.QueueWork(l, func() {}, func(error) { fn() })
		return err
	},
	"stat": func(l *libuv.Loop, fn func()) error {
		_, err := reqs.Stat(".").Start(l, func(fs.FileInfo, error) { fn() })
		return err
	},
}

// lonePipe returns a socket whose other end is closed.
func lonePipe(loop *libuv.Loop) handles.Stream {
	a, b, err := handles.SocketPair()
	if testkit.Windows {
		tcp := testkit.Must(handles.NewTCP(loop))
		return testkit.Must(tcp, errors.Join(err, tcp.Open(a), a.Close(), b.Close()))
	}
	pipe := testkit.Must(handles.NewPipe(loop, false))
	return testkit.Must(pipe, errors.Join(err, pipe.Open(a), a.Close(), b.Close()))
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

func TestNilCallbacksAreRefused(t *testing.T) {
	loop := testkit.NewLoop(t)
	_, jobErr := reqs.QueueWork(loop, nil, func(error) {})
	_, statErr := reqs.Stat(".").Start(loop, nil)
	errs := []error{jobErr, statErr}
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

func TestAJobWithNoCallbackStillReportsItsPanic(t *testing.T) {
	loop := testkit.NewLoop(t)
	testkit.Must(reqs.QueueWork(loop, func() {}, nil))
	testkit.Run(t, loop)
	testkit.Must(reqs.QueueWork(loop, explode, nil))
	assert.ErrorIs(t, testkit.PanicOf(func() { testkit.Run(t, loop) }), errBoom)
}

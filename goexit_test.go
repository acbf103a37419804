package libuv_test

import (
	"errors"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
)

// mayLeak isolates a test in which libuv loses track of something, so that the loop stays open.
func mayLeak(t *testing.T, env ...string) (inside bool) {
	return testkit.Isolated(t, append(env, "ASAN_OPTIONS=detect_leaks=0")...)
}

func runToGoexit(t *testing.T, loop *libuv.Loop) {
	testkit.Elsewhere(func() {
		require.NoError(t, testkit.Must(handles.NewIdle(loop)).Spin())
		testkit.Run(t, loop)
		t.Error("Run returned")
	})
	assert.ErrorIs(t, loop.Close(), libuv.ErrClosed)
}

func TestGoexitFreesTheLoopsOwnDescriptors(t *testing.T) {
	kinds := []string{"timer", "idle", "prepare", "check"}
	if !testkit.Windows { // where any event may take others with it
		kinds = append(kinds, "async", "close", "read", "recv", "exit", "random", "work", "stat")
	}
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			loop := testkit.NewLoop(t)
			require.NoError(t, callbackKinds[kind](loop, runtime.Goexit))
			runToGoexit(t, loop)
			assert.Zero(t, core.LeakedLoops())
		})
	}
}

func TestGoexitMakesTheOwedCallbacksAndFreesPorts(t *testing.T) {
	if !mayLeak(t) {
		return
	}
	for kind, arrange := range callbackKinds {
		loop := testkit.Must(libuv.NewLoop())
		server := testkit.Must(handles.NewTCP(loop))
		require.NoError(t, errors.Join(server.Bind(netip.MustParseAddrPort("127.0.0.1:0"), 0), server.Listen(1, func(error) {})))
		address := testkit.Must(server.LocalAddr())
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
			ran := false
			testkit.Must(reqs.QueueWork(loop, func() {
				time.Sleep(5 * time.Millisecond)
				ran = true
			}, func(err error) {
				jobs++
				assert.Equal(t, ran, err == nil, kind)
			}))
		}
		runToGoexit(t, loop)
		assert.Equal(t, 1, closes, kind)
		assert.Equal(t, 10, jobs, kind)
		if slices.Contains([]string{"close", "work", "stat", "write", "random"}, kind) {
			assert.Equal(t, 3, calls, kind)
		} else {
			assert.Equal(t, 1, calls, kind)
		}
		again, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address.String())
		require.NoError(t, err, kind)
		assert.NoError(t, again.Close())
	}
}

func TestGoexitFalsifiesNoFileRequest(t *testing.T) {
	for _, ring := range []string{"0", "1"} {
		t.Run("UV_USE_IO_URING="+ring, func(t *testing.T) {
			if !mayLeak(t, "UV_USE_IO_URING="+ring) {
				return
			}
			for _, kind := range []string{"timer", "close", "work", "stat", "write"} {
				loop, dir := testkit.Must(libuv.NewLoop()), t.TempDir()
				if ring == "1" {
					_ = loop.Configure(libuv.UseIOUringSQPoll) // older releases need no telling
				}
				require.NoError(t, callbackKinds[kind](loop, runtime.Goexit))
				made := map[string]error{}
				for i := range 20 {
					name := filepath.Join(dir, strconv.Itoa(i))
					testkit.Must(reqs.Mkdir(name, 0o700).Start(loop, func(err error) { made[name] = err }))
					testkit.Must(reqs.Open(name+"/missing", os.O_RDONLY, 0).Start(loop, func(_ reqs.File, err error) { assert.Error(t, err) }))
				}
				runToGoexit(t, loop)
				assert.Len(t, made, 20)
				for name, err := range made {
					switch {
					case err == nil:
						assert.DirExists(t, name)
					case errors.Is(err, libuv.ECANCELED):
						assert.NoDirExists(t, name)
					default:
						assert.ErrorIs(t, err, libuv.UNKNOWN)
						assert.NotEqual(t, "timer", kind, "nothing is lost there")
					}
				}
			}
		})
	}
}

func TestGoexitWaitsForAnFSPollsStat(t *testing.T) {
	loop := testkit.NewLoop(t)
	release := testkit.BlockPool(t, loop)
	require.NoError(t, testkit.Must(handles.NewFSPoll(loop)).Start(".", time.Hour, func(_, _ fs.FileInfo, _ error) {}))
	after(t, loop, 0, func() {
		release()
		runtime.Goexit()
	})
	runToGoexit(t, loop)
	assert.Zero(t, core.LeakedLoops())
}

func TestTheDefaultLoopIsReplacedAfterAGoexit(t *testing.T) {
	if !mayLeak(t) {
		return
	}
	for range 2 {
		loop := testkit.Must(libuv.DefaultLoop())
		for range 2 {
			require.NoError(t, callbackKinds["close"](loop, runtime.Goexit))
		}
		runToGoexit(t, loop)
	}
	assert.NoError(t, testkit.Must(libuv.DefaultLoop()).Close())
}

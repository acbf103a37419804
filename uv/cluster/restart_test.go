//go:build unix

package cluster_test

import (
	"context"
	"io"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/cluster"
	"github.com/go-libuv/libuv/uv/uvexec"
)

func (r rig) ids() (ids []int) {
	for _, w := range r.Workers() {
		ids = append(ids, w.ID())
	}
	return ids
}

// onlyCleanExits fails the test if a worker has to be killed, or would be replaced as dead.
func (r rig) onlyCleanExits(t *testing.T) {
	r.OnExit(func(w *cluster.Worker, exit uvexec.Exit) {
		assert.Equal(t, uvexec.Exit{}, exit)
		assert.True(t, w.Retired())
	})
}

func TestARestartUnderWrkFailsNoRequest(t *testing.T) {
	if _, err := exec.LookPath("wrk"); err != nil {
		t.Skip("needs wrk on PATH")
	}
	if testing.Short() {
		t.Skip("runs wrk for a second")
	}
	eachPolicy(t, func(t *testing.T, policy cluster.Policy) {
		withPrimary(t, cluster.Config{Args: []string{"http"}, Policy: policy}, func(r rig) {
			r.onlyCleanExits(t)
			r.listening()
			_, addr := r.listening()
			running := true
			wrk := uvexec.Run(r.loop, uvexec.Command("wrk", "-t1", "-c50", "-d1s", "--timeout", "60s", "http://"+addr.String())).
				Finally(func() { running = false })
			for running {
				testkit.Must(r.Restart().Await(r.task))
			}
			report := string(testkit.Must(wrk.Await(r.task)).Stdout)
			t.Log(report, r.ids())
			assert.Regexp(t, `[1-9]\d* requests in`, report)
			assert.NotContains(t, report, "Socket errors")
			assert.NotContains(t, report, "Non-2xx")
		})
	})
}

// A POST is never retried, so each failure shows.
func postUntil(ctx context.Context, t *testing.T, url string, keepAlive bool) {
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: !keepAlive}}
	defer client.CloseIdleConnections()
	for ctx.Err() == nil {
		response, err := client.Post(url, "text/plain", strings.NewReader("a"))
		if !assert.NoError(t, err) {
			return
		}
		assert.NotEmpty(t, testkit.Must(io.ReadAll(response.Body)))
		assert.NoError(t, response.Body.Close())
	}
}

func TestRestartsFollowEachOtherAndFailNoRequest(t *testing.T) {
	eachPolicy(t, func(t *testing.T, policy cluster.Policy) {
		withPrimary(t, cluster.Config{Args: []string{"http"}, Policy: policy}, func(r rig) {
			r.onlyCleanExits(t)
			_, addr := r.listening()
			ctx, stop := context.WithCancel(t.Context())
			var clients sync.WaitGroup
			for i := range 4 {
				clients.Go(func() { postUntil(ctx, t, "http://"+addr.String(), i%2 == 0) })
			}
			testkit.Must(uv.All(r.loop, r.Restart(), r.Restart()).Await(r.task))
			assert.Equal(t, []int{3}, r.ids())
			stop()
			testkit.Must(uv.Go(r.loop, func(context.Context) (int, error) { clients.Wait(); return 0, nil }).Await(r.task))
		})
	})
}

func TestAFailedRestartKeepsTheOldWorkers(t *testing.T) {
	for fate, c := range map[string]struct {
		timeout time.Duration
		want    string
	}{
		"exit":  {0, "cluster: replacing worker 1: its successor ended before it was ready (exit code 3)"},
		"block": {50 * time.Millisecond, "cluster: replacing worker 1: its successor was not ready within 50ms (signal: killed)"},
	} {
		withPrimary(t, cluster.Config{Args: greeter, Timeout: c.timeout}, func(r rig) {
			file := filepath.Join(t.TempDir(), "fate")
			old, addr := r.listening("FATE=" + file)
			r.OnExit(func(w *cluster.Worker, _ uvexec.Exit) { assert.True(t, w.Retired()) })
			require.NoError(t, os.WriteFile(file, []byte(fate), 0o600))
			assert.EqualError(t, testkit.ErrorOf(r.Restart().Await(r.task)), c.want)
			assert.Equal(t, []int{1}, r.ids())
			assert.False(t, old.Retired())
			assert.Equal(t, 1, r.greeterAt(addr))
		})
	}
}

func TestAWorkerThatDiesDuringItsRestartIsReplacedOnce(t *testing.T) {
	withPrimary(t, cluster.Config{Args: greeter}, func(r rig) {
		old, addr := r.listening()
		restart := r.Restart()
		r.kill(old)
		assert.True(t, old.Retired())
		testkit.Must(restart.Await(r.task))
		assert.Equal(t, []int{2}, r.ids())
		assert.Equal(t, 2, r.greeterAt(addr))
	})
}

func TestLosingAWorkerAndItsSuccessorIsOneDeath(t *testing.T) {
	withPrimary(t, cluster.Config{Args: greeter}, func(r rig) {
		file := filepath.Join(t.TempDir(), "fate")
		old, _ := r.listening("FATE=" + file)
		require.NoError(t, os.WriteFile(file, []byte("block"), 0o600))
		failed := uv.AllSettled(r.loop, r.Restart())
		successor := r.Workers()[1]
		online, wentOnline := uv.WithResolvers[int](r.loop)
		successor.OnOnline(func() { wentOnline.Resolve(0) })

		// The successor is held back, so that the old one has no ports when it joins.
		require.NoError(t, successor.Kill(syscall.SIGSTOP))
		r.kill(old)
		assert.True(t, old.Retired(), "its successor is on the way")
		require.NoError(t, successor.Kill(syscall.SIGCONT))
		testkit.Must(online.Await(r.task))

		r.kill(successor)
		assert.False(t, successor.Retired())
		assert.ErrorContains(t, testkit.Must(failed.Await(r.task))[0].Err, "ended before it was ready", "it never listened")
	})
}

func TestASuccessorNeedNotListenWhereTheOldWorkerHasStopped(t *testing.T) {
	withPrimary(t, cluster.Config{Args: greeter, Timeout: math.MaxInt64}, func(r rig) {
		file := filepath.Join(t.TempDir(), "fate")
		old, _ := r.listening("FATE=" + file)
		require.NoError(t, os.WriteFile(file, []byte("idle"), 0o600))
		restart := r.Restart()
		assert.Equal(t, "idle", r.note(r.Workers()[1]))
		testkit.Must(orders.Send(old, "close"))
		testkit.Must(restart.Await(r.task))
		assert.Equal(t, []int{2}, r.ids())
	})
}

func TestAContextEndsARestart(t *testing.T) {
	withPrimary(t, cluster.Config{Args: greeter, Timeout: math.MaxInt64}, func(r rig) {
		file := filepath.Join(t.TempDir(), "fate")
		old, addr := r.listening("FATE=" + file)
		require.NoError(t, os.WriteFile(file, []byte("block"), 0o600))
		ctx, cancel := context.WithCancel(t.Context())
		restarts := uv.AllSettled(r.loop, r.RestartContext(ctx), r.RestartContext(ctx))
		assert.Equal(t, "blocked", r.note(r.Workers()[1]))
		cancel()
		for _, restart := range testkit.Must(restarts.Await(r.task)) {
			assert.ErrorIs(t, restart.Err, context.Canceled)
		}
		assert.ErrorIs(t, testkit.ErrorOf(r.RestartContext(ctx).Await(r.task)), context.Canceled)
		assert.Equal(t, []int{1}, r.ids())
		assert.False(t, old.Retired())
		assert.Equal(t, 1, r.greeterAt(addr))
	})
}

func TestAContextEndsAShutdown(t *testing.T) {
	withPrimary(t, cluster.Config{Args: greeter, Timeout: math.MaxInt64}, func(r rig) {
		w, _ := r.listening()
		r.order(w, "block")
		ctx, cancel := context.WithCancel(t.Context())
		r.loop.SetImmediate(cancel)
		assert.ErrorIs(t, testkit.ErrorOf(r.ShutdownContext(ctx).Await(r.task)), context.Canceled)
		assert.Empty(t, r.Workers())
		assert.NoError(t, testkit.ErrorOf(r.ShutdownContext(ctx).Await(r.task)), "there is nothing to interrupt")
	})
}

func TestAWorkerIsNotKilledForThePrimarysBusyLoop(t *testing.T) {
	const timeout = time.Second // the rest of its start or its exit has that long again
	if testing.Short() {
		t.Skip("blocks the loop for two seconds")
	}
	withPrimary(t, cluster.Config{Args: greeter, Timeout: timeout}, func(r rig) {
		r.onlyCleanExits(t)
		r.listening()
		for _, start := range []func() *uv.Promise[struct{}]{r.Restart, r.Shutdown} {
			var done *uv.Promise[struct{}]
			next(r, func(fn func(int)) func() {
				r.loop.SetImmediate(func() {
					done = start()
					r.loop.QueueMicrotask(func() { time.Sleep(timeout + 10*time.Millisecond) })
					fn(0)
				})
				return func() {}
			})
			assert.NoError(t, testkit.ErrorOf(done.Await(r.task)))
		}
	})
}

func TestARestartRunsWhatIsNowAtThePathOfThePrimary(t *testing.T) {
	root := t.TempDir()
	current := filepath.Join(root, "current")
	require.NoError(t, os.Mkdir(filepath.Join(root, "old"), 0o700))
	require.NoError(t, os.Mkdir(filepath.Join(root, "new"), 0o700))
	require.NoError(t, os.Symlink(testkit.Executable(), filepath.Join(root, "old/app")))
	require.NoError(t, os.WriteFile(filepath.Join(root, "new/app"), []byte("#!/bin/sh\nprintf new"), 0o700))
	for _, c := range []struct{ script, want string }{
		{`"$PWD/current/app" "$@"`, "new"},
		{`current/app "$@"`, "new"},
		{`cd current && ./app "$@"`, "new"},
		{`PATH=$PWD/current app "$@"`, "new"},
		{`PATH=current app "$@"`, "new"},
		{`old/app "$@"`, ""},
	} {
		_ = os.Remove(current)
		require.NoError(t, os.Symlink("old", current))
		primary := exec.Command("sh", "-c", c.script, "sh", "deploying primary", current)
		primary.Dir = root
		assert.Equal(t, c.want, string(testkit.Must(primary.Output())), c.script)
	}

	misnamed := exec.Command(testkit.Executable(), "deploying primary", current)
	misnamed.Args[0] = filepath.Join(root, "new/app")
	assert.Empty(t, testkit.Must(misnamed.Output()), "a name that is not the program's own is not run")
}

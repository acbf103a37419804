//go:build unix

package cluster_test

import (
	"bufio"
	"io"
	"io/fs"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/cluster"
	"github.com/go-libuv/libuv/uv/uvexec"
)

func TestWorkersEndWithAPrimaryThatIsKilled(t *testing.T) {
	for role, want := range map[string]string{"says goodbye": "disconnect\nexit\n", "never joins": ""} {
		t.Run(role, func(t *testing.T) {
			if want == "" && testing.Short() {
				t.Skip("waits for a second")
			}
			primary := testkit.Program(t, "primary", role)
			output := bufio.NewReader(testkit.Must(primary.StdoutPipe()))
			require.NoError(t, primary.Start())
			assert.Equal(t, "ready\n", testkit.Must(output.ReadString('\n')))
			require.NoError(t, primary.Process.Kill())
			// The worker has the same pipe, which ends with it.
			assert.Equal(t, want, string(testkit.Must(io.ReadAll(output))))
			assert.EqualError(t, primary.Wait(), "signal: killed")
		})
	}
}

func TestWorkersEndWithThePrimarysLoop(t *testing.T) {
	primary := testkit.Program(t, "stopping primary")
	output := bufio.NewReader(testkit.Must(primary.StdoutPipe()))
	require.NoError(t, primary.Start())
	assert.Equal(t, "disconnect\n", testkit.Must(output.ReadString('\n')))
	assert.Equal(t, "exit\n", testkit.Must(output.ReadString('\n')))
	require.NoError(t, primary.Process.Kill())
	assert.EqualError(t, primary.Wait(), "signal: killed")
}

func TestAWorkersChildIsNoWorker(t *testing.T) {
	withPrimary(t, mirror, func(r rig) {
		assert.Equal(t, "true", r.order(testkit.Must(r.Fork()), "spawn"))
	})
}

func TestAVariableAloneMakesNoWorker(t *testing.T) {
	program := testkit.Program(t, "is primary")
	program.Env = append(program.Env, "GO_LIBUV_WORKER_ID=1")
	assert.Equal(t, "true", string(testkit.Must(program.Output())))
}

func TestShutdownKillsWhatStays(t *testing.T) {
	withPrimary(t, cluster.Config{Args: greeter, Timeout: 10 * time.Millisecond}, func(r rig) {
		w, addr := r.listening()
		r.order(w, "block")
		var exit uvexec.Exit
		r.OnExit(func(_ *cluster.Worker, e uvexec.Exit) { exit = e })
		done := r.Shutdown()
		assert.ErrorIs(t, testkit.ErrorOf(r.tryDial(addr)), libuv.ECONNREFUSED)
		testkit.Must(done.Await(r.task))
		assert.Equal(t, os.Kill, exit.Signal)
		assert.True(t, w.Retired())
		assert.Empty(t, r.Workers())
		assert.ErrorIs(t, testkit.ErrorOf(r.Fork()), cluster.ErrShutDown)
	})
}

func TestShutdownBeforeAWorkerListens(t *testing.T) {
	withPrimary(t, cluster.Config{Args: []string{"http"}}, func(r rig) {
		w := testkit.Must(r.Fork())
		r.Shutdown()
		assert.Equal(t, uvexec.Exit{}, next(r, w.OnExit))
	})
}

func TestAServersShutdownMayCloseAnotherListener(t *testing.T) {
	withPrimary(t, cluster.Config{Args: []string{"linked servers"}}, func(r rig) {
		w := testkit.Must(r.Fork())
		r.note(w)
		w.Disconnect()
		assert.Equal(t, uvexec.Exit{}, next(r, w.OnExit))
	})
}

func TestMisuse(t *testing.T) {
	withPrimary(t, mirror, func(r rig) {
		assert.Regexp(t, "has joined already; .*is a worker", r.order(testkit.Must(r.Fork()), "misuse"))
		assert.ErrorContains(t, testkit.ErrorOf(cluster.Join(r.loop)), "no worker")
		assert.ErrorIs(t, testkit.ErrorOf(cluster.NewPrimary(r.loop, cluster.Config{Policy: 7})), libuv.EINVAL)
		testkit.Elsewhere(func() { assert.ErrorIs(t, testkit.ErrorOf(r.Fork()), uv.ErrWrongGoroutine) })
	})
	withPrimary(t, cluster.Config{Program: "/missing"}, func(r rig) {
		assert.ErrorIs(t, testkit.ErrorOf(r.Fork()), fs.ErrNotExist)
		assert.Empty(t, r.Workers())
	})
}

func TestAConnectionHasTheValuesOfListenOnlyAtFirst(t *testing.T) {
	eachPolicy(t, func(t *testing.T, policy cluster.Policy) {
		withPrimary(t, cluster.Config{Args: []string{"values"}, Policy: policy}, func(r rig) {
			_, addr := r.listening()
			c := r.dial(addr)
			defer c.Close()
			testkit.Must(io.WriteString(c, "a"))
			assert.Equal(t, `"listener" ""`+"\n", testkit.Must(c.lines.ReadString('\n')))
		})
	})
}

func TestAWorkersEventsHaveTheValuesOfFork(t *testing.T) {
	withPrimary(t, mirror, func(r rig) {
		var w *cluster.Worker
		user.Run(r.loop, "forker", func() { w = testkit.Must(r.Fork()) })
		heard := map[string]string{}
		note := func(event string) { heard[event], _ = user.Get(r.loop) }
		user.Run(r.loop, "other", func() {
			w.OnOnline(func() { note("online") })
			w.OnDrain(func() { note("drain") })
			w.OnExit(func(uvexec.Exit) { note("exit") })
			testkit.Must(samples.Send(w, sample{}))
			testkit.Must(blobs.Send(w, make([]byte, 1<<20)))
			r.note(w)
			samples.On(w, func(sample) { note("held message") })
			testkit.Must(r.Shutdown().Await(r.task))
		})
		assert.Equal(t, map[string]string{"online": "forker", "drain": "forker", "held message": "forker", "exit": "forker"}, heard)
	})
}

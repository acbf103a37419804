//go:build unix

package cluster_test

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv/cluster"
	"github.com/go-libuv/libuv/uv/uvexec"
)

func TestWorkersTakeTurns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s")
	for _, args := range [][]string{greeter, {"greeter", "unix", path}} {
		withPrimary(t, cluster.Config{Args: args}, func(r rig) {
			_, addr := r.listening()
			for range 2 {
				_, same := r.listening()
				assert.Equal(t, addr, same)
			}
			var served []int
			for range 6 {
				served = append(served, r.greeterAt(addr))
			}
			assert.Equal(t, []int{1, 2, 3, 1, 2, 3}, served)
		})
	}
	assert.NoFileExists(t, path)
}

func TestKillingAWorkerLosesOnlyItsOwnConnections(t *testing.T) {
	eachPolicy(t, func(t *testing.T, policy cluster.Policy) {
		args := []string{"greeter", "unix", filepath.Join(t.TempDir(), "s")}
		withPrimary(t, cluster.Config{Args: args, Policy: policy}, func(r rig) {
			doomed, addr := r.listening()
			its := r.dial(addr)
			defer its.Close()
			assert.Equal(t, 1, its.greeter())
			r.order(doomed, "block")

			// Round robin sends the first of these to the blocked worker.
			var others []client
			for range 5 {
				others = append(others, r.dial(addr))
			}
			r.listening()
			for _, c := range others[1:] {
				assert.Equal(t, 2, c.greeter())
			}
			assert.Equal(t, uvexec.Exit{Code: -1, Signal: os.Kill}, r.kill(doomed))
			assert.False(t, doomed.Retired())
			assert.Equal(t, 2, others[0].greeter())

			assert.False(t, its.echoes())
			for _, c := range others {
				assert.True(t, c.echoes())
				assert.NoError(t, c.Close())
			}
		})
	})
}

func TestAPortWaitsForTheLastWorkersSuccessor(t *testing.T) {
	eachPolicy(t, func(t *testing.T, policy cluster.Policy) {
		withPrimary(t, cluster.Config{Args: greeter, Policy: policy}, func(r rig) {
			only, addr := r.listening()
			r.order(only, "block")
			before := r.dial(addr)
			r.kill(only)
			between := r.dial(addr)
			r.listening()
			for _, c := range []client{before, between} {
				assert.Equal(t, 2, c.greeter())
				assert.NoError(t, c.Close())
			}
		})
	})
}

func TestAPortCloses(t *testing.T) {
	eachPolicy(t, func(t *testing.T, policy cluster.Policy) {
		withPrimary(t, cluster.Config{Args: greeter, Policy: policy, Timeout: time.Millisecond}, func(r rig) {
			w, addr := r.listening()
			r.order(w, "close")
			assert.ErrorIs(t, testkit.ErrorOf(r.tryDial(addr)), libuv.ECONNREFUSED, "with its last listener")

			w, addr = r.listening()
			r.kill(w)
			testkit.Must(r.loop.Sleep(2 * time.Millisecond).Await(r.task))
			assert.NoError(t, look.AwaitPoll(r.task))
			assert.ErrorIs(t, testkit.ErrorOf(r.tryDial(addr)), libuv.ECONNREFUSED, "when no successor comes")
		})
	})
}

func TestAWorkerThatLeavesHandsBackWhatItHasNotTaken(t *testing.T) {
	withPrimary(t, cluster.Config{Args: greeter}, func(r rig) {
		leaver, addr := r.listening()
		kept := r.dial(addr)
		kept.greeter()

		// It finds the order first, and then the connection.
		assert.NoError(t, leaver.Kill(syscall.SIGSTOP))
		testkit.Must(orders.Send(leaver, "leave"))
		late := r.dial(addr)
		defer late.Close()
		r.listening()
		assert.NoError(t, leaver.Kill(syscall.SIGCONT))
		late.greeter()
		assert.True(t, late.echoes())

		assert.True(t, kept.echoes(), "it waits for its connections")
		assert.NoError(t, errors.Join(kept.Close(), late.Close()))
		assert.Equal(t, uvexec.Exit{}, next(r, leaver.OnExit))
		assert.True(t, leaver.Retired())
	})
}

func TestAWorkerThatIsOutOfDescriptorsLosesNothing(t *testing.T) {
	withPrimary(t, cluster.Config{Args: greeter}, func(r rig) {
		full, addr := r.listening()
		r.order(full, "exhaust")
		waiting := r.dial(addr)
		defer waiting.Close()
		other, _ := r.listening()
		assert.Equal(t, 2, waiting.greeter())

		r.kill(other)
		waiting = r.dial(addr)
		defer waiting.Close()
		testkit.Must(orders.Send(full, "recover"))
		assert.Equal(t, 1, waiting.greeter())
	})
}

func TestEachPortZeroIsShared(t *testing.T) {
	eachPolicy(t, func(t *testing.T, policy cluster.Policy) {
		withPrimary(t, cluster.Config{Args: []string{"two ports"}, Policy: policy}, func(r rig) {
			var addrs [2][]net.Addr
			for i := range addrs {
				w := testkit.Must(r.Fork())
				w.OnListening(func(addr net.Addr) { addrs[i] = append(addrs[i], addr) })
				for len(addrs[i]) < 2 {
					next(r, w.OnListening)
				}
			}
			assert.NotEqual(t, addrs[0][0], addrs[0][1])
			assert.Equal(t, addrs[0], addrs[1])
		})
	})
}

func TestAFailureToListenReachesTheWorker(t *testing.T) {
	busy := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = busy.Close() })
	eachPolicy(t, func(t *testing.T, policy cluster.Policy) {
		for addr, want := range map[string]string{busy.Addr().String(): "EADDRINUSE", "127.0.0.1": "missing port"} {
			withPrimary(t, cluster.Config{Args: []string{"greeter", "tcp", addr}, Policy: policy}, func(r rig) {
				assert.Regexp(t, "^cluster.Listen "+addr+": .*"+want, r.note(testkit.Must(r.Fork())))
			})
		}
	})
}

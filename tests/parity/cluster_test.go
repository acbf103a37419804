//go:build unix

package parity

import (
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/cluster"
	"github.com/go-libuv/libuv/uv/uvexec"
	"github.com/go-libuv/libuv/uv/uvnet"
)

const clusterNews cluster.Topic[string] = "news"

// Its workers run this test too.
func TestCluster(t *testing.T) {
	testkit.SkipIfEmulated(t, "qemu", "the system cannot start this program again as a worker")
	if !cluster.IsPrimary() {
		require.NoError(t, uv.Run(func(l *uv.Loop) {
			m := testkit.Must(cluster.Join(l))
			m.Listen("tcp", "127.0.0.1:0", func(*uvnet.Socket) { testkit.Must(clusterNews.Send(m, "connection")) })
		}))
		syscall.Exit(0) // before the test prints its verdict
	}
	fork := func(s *script) (*cluster.Primary, *cluster.Worker) {
		primary := testkit.Must(cluster.NewPrimary(s.Loop, cluster.Config{Args: []string{"-test.run=^TestCluster$"}}))
		return primary, testkit.Must(primary.Fork())
	}
	compare(t, "cluster", map[string]func(*script){
		"life-of-a-worker": func(s *script) {
			primary, worker := fork(s)
			var client net.Conn
			primary.OnFork(func(w *cluster.Worker) { s.log("fork", w.ID()) })
			worker.OnOnline(s.logs("online"))
			worker.OnListening(func(addr net.Addr) {
				s.log("listening")
				client = testkit.Must(net.Dial("tcp", addr.String()))
			})
			clusterNews.On(worker, func(message string) {
				s.log("message", message)
				worker.Disconnect()
				s.SetTimeout(20*time.Millisecond, func() {
					s.log("client leaves")
					_ = client.Close()
				})
			})
			worker.OnDisconnect(s.logs("disconnect"))
			worker.OnExit(func(exit uvexec.Exit) { s.log("exit", exit.Code, worker.Retired()) })
			primary.OnExit(func(*cluster.Worker, uvexec.Exit) { s.log("exit on the cluster") })
			s.log("main")
		},
		"killed": func(s *script) {
			_, worker := fork(s)
			worker.OnOnline(func() {
				s.log("online")
				_ = worker.Kill(os.Kill)
			})
			worker.OnExit(func(exit uvexec.Exit) { s.log("exit", signalOf(exit), worker.Retired()) })
		},
	})
}

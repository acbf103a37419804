package uvws_test

import (
	"io"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvws"
)

const serverVariable = "GOUV_IDLE_SERVER"

// The first connections also pay for what the process needs only once.
const warmUp, measured = 1000, 8000

// Each connection has come through middleware and carried a message and a ping, and is then idle.
func TestAnIdleConnectionCostsUnderTwoKibibytes(t *testing.T) {
	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	if testing.Short() || limit.Cur < warmUp+measured+100 {
		t.Skip("needs no sanitizer, and 9,000 descriptors")
	}
	testkit.SkipIfEmulated(t, "qemu", "the emulator's own memory is counted")
	if url := os.Getenv(serverVariable); url != "" {
		holdIdleClients(t, url)
		return
	}
	if !testkit.Isolated(t) {
		return
	}
	l, weights, opened := startLoop(t), make(chan int, 2), 0
	server := listen(l, func(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
		c := testkit.Must(uvws.Accept(wrapped{w}, r, uvws.Config{}))
		c.OnClose(func(uvws.Status) {})
		c.OnMessage(func(m uvws.Message) {
			testkit.Must(c.Send(m))
			opened++
			if opened == warmUp || opened == warmUp+measured {
				weights <- weigh()
			}
		})
	})
	clients := testkit.Child(t, serverVariable+"=ws://"+server.Addr().String())
	release := testkit.Must(clients.StdinPipe())
	clients.Stdout = os.Stdout
	goroutines := runtime.NumGoroutine()
	require.NoError(t, clients.Start())
	before := <-weights
	each := (<-weights - before) / measured
	t.Log("bytes for each of the server's:", each)
	assert.Less(t, each, 2<<10)
	assert.LessOrEqual(t, runtime.NumGoroutine(), goroutines+testkit.PassingGoroutines)
	require.NoError(t, release.Close())
	assert.NoError(t, clients.Wait())
}

// weigh returns what is resident, which includes C's memory.
func weigh() int {
	testkit.LiveHeap()
	debug.FreeOSMemory()
	return testkit.Memory("RssAnon")
}

// holdIdleClients opens and weighs them, and waits for its input to end.
func holdIdleClients(t *testing.T, url string) {
	l := startLoop(t)
	var before int
	on(l, func(tk *uv.Task) {
		for i := range warmUp + measured {
			if i == warmUp {
				before = weigh()
			}
			c := testkit.Must(uvws.Dial(background, l, url, uvws.Config{}).Await(tk))
			require.NoError(t, c.Ping(nil))
			testkit.Must(c.Send(uvws.Message{Data: make([]byte, 5000)}))
			testkit.Must(c.Receive(background, tk))
		}
	})
	each := (weigh() - before) / measured
	t.Log("bytes for each client:", each)
	assert.Less(t, each, 2<<10)
	testkit.Must(io.ReadAll(os.Stdin))
}

func TestAnEchoAllocatesOnlyTheMessage(t *testing.T) {
	if testing.Short() {
		t.Skip("under the race detector, pools drop what they are given")
	}
	p := openServer(t, uvws.Config{}, echoByEvents)
	sent, answer := p.encode(text(string(make([]byte, 100)))), make([]byte, 102)
	assert.LessOrEqual(t, testing.AllocsPerRun(2000, func() {
		testkit.Must(p.Write(sent))
		testkit.Must(io.ReadFull(p, answer))
	}), 1.0)
}

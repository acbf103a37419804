//go:build linux

package soak

import (
	"context"
	"flag"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

var duration = flag.Duration("soak", 4*time.Second, "how long the load lasts")

// counts must come back to exactly what they were.
type counts struct{ descriptors, goroutines, registryEntries, loops int }

func count(l *uv.Loop) counts {
	entries := testkit.On(l, func(*uv.Task) int {
		uvhttp.Client(l).CloseIdleConnections()
		return (*core.Loop)(l.Raw()).Len()
	})
	return counts{len(testkit.Must(os.ReadDir("/proc/self/fd"))), runtime.NumGoroutine(), entries, core.OpenLoops()}
}

// settle waits for the counts to be what they were, and returns the last that it saw.
func settle(l *uv.Loop, want counts) (got counts) {
	for deadline := time.Now().Add(20 * patience); got != want && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		got = count(l)
		got.goroutines = max(got.goroutines, want.goroutines) // the first count may have caught a passing one
	}
	return got
}

// weigh returns Go's live heap, and all that is resident, which includes C's.
func weigh() (heap, resident int) {
	heap = int(testkit.LiveHeap())
	debug.FreeOSMemory()
	return heap, testkit.Memory("RssAnon")
}

// fillTaskPool makes the loop keep all the coroutines that it ever would.
func fillTaskPool(t *uv.Task) []struct{} {
	var tasks []*uv.Promise[struct{}]
	for range 1000 {
		tasks = append(tasks, testkit.Task(t.Loop(), func(t *uv.Task) { testkit.Must(t.Loop().Sleep(0).Await(t)) }))
	}
	return testkit.Must(uv.All(t.Loop(), tasks...).Await(t))
}

func TestSoak(t *testing.T) {
	id, dir, log := testkit.NewIdentity(t), t.TempDir(), new(strings.Builder)
	id.Client.ServerName = "localhost"
	l := testkit.StartLoop(t)
	s := testkit.On(l, func(tk *uv.Task) *service {
		fillTaskPool(tk)
		testkit.BlockPool(t, l.Raw())()                               // a thread counts as a goroutine once it has run Go
		testkit.Must(routes["file"](&service{dir: dir}, tk, nil, "")) // libuv keeps its watcher's descriptor
		testkit.Must(l.Sleep(100 * time.Millisecond).Await(tk))
		return startService(l, dir, id, log)
	})
	before := count(l)

	rounds := max(2, min(10, int(*duration/(10*time.Second))))
	if testing.Short() {
		rounds, *duration = 1, time.Second
	}
	var heaps, residents []int
	for round := range rounds {
		requests := load(t, s, id, round, *duration/time.Duration(rounds))
		after := settle(l, before)
		assert.Equal(t, before, after)
		heap, resident := weigh()
		heaps, residents = append(heaps, heap), append(residents, resident)
		t.Logf("round %d: %d requests, %+v, heap %d KiB, resident %d KiB", round+1, requests, after, heap>>10, resident>>10)
	}
	assert.Less(t, heaps[rounds-1]-heaps[0], 1<<20, "growth of the heap")
	assert.Less(t, residents[rounds-1]-residents[0], 16<<20, "growth of resident memory")
	assert.Empty(t, testkit.On(l, func(*uv.Task) string { return log.String() }))
}

func load(t *testing.T, s *service, id testkit.Identity, round int, d time.Duration) (requests int64) {
	var unused sync.Map
	transport := &http.Transport{TLSClientConfig: id.Client, MaxIdleConnsPerHost: 4}
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		start := time.Now()
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err == nil {
			unused.Store(conn.LocalAddr().String(), start)
		}
		return conn, err
	}
	defer transport.CloseIdleConnections()
	var made atomic.Int64
	var clients sync.WaitGroup
	end := time.Now().Add(d)
	for i := range 26 {
		c := client{rand.New(rand.NewPCG(uint64(round), uint64(i))), t, s, id.Client, &http.Client{Transport: transport}, &unused}
		clients.Go(func() {
			for ; time.Now().Before(end) && !t.Failed(); made.Add(1) {
				switch {
				case i < 6:
					c.behave()
				case i < 8:
					c.converse()
				default:
					c.misbehave(i >= 12)
				}
			}
		})
	}
	clients.Wait()
	return made.Load()
}

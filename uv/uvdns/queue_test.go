package uvdns_test

import (
	"context"
	"fmt"
	"maps"
	"math"
	"net"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvdns"
)

func numbered(i int) netip.Addr { return netip.AddrFrom4([4]byte{10, 0, byte(i >> 8), byte(i)}) }

// burst asks for names that spell the address which [echo] gives them.
func burst(ctx context.Context, l *uv.Loop, r uvdns.Resolver, count int) (promises []*uv.Promise[[]netip.Addr]) {
	for i := range count {
		promises = append(promises, r.ResolveA(ctx, l, numbered(i).String()))
	}
	return promises
}

func echo(r *request) {
	name := r.Name()
	r.Answer(&dnsmessage.AResource{A: netip.MustParseAddr(name[:len(name)-1]).As4()})
}

// fewEnough datagrams fit a server's buffer, however long a busy machine keeps it from reading.
const fewEnough = 200

func requireEchoes(t *testing.T, l *uv.Loop, tk *uv.Task, r uvdns.Resolver, count int) {
	for i, found := range testkit.Must(uv.All(l, burst(t.Context(), l, r, count)...).Await(tk)) {
		require.Equal(t, []netip.Addr{numbered(i)}, found)
	}
}

func TestABurstIsSentAWindowAtATime(t *testing.T) {
	testkit.NoLeaks(t)
	server := testkit.Must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer server.Close()
	require.NoError(t, uv.Run(func(l *uv.Loop) {
		burst(t.Context(), l, uvdns.Resolver{Servers: []string{server.LocalAddr().String()}}, 1000)
		l.Stop()
	}))
	testkit.Must(server.WriteTo(nil, server.LocalAddr()))
	perPort := map[string]int{}
	for p := make([]byte, 512); ; {
		n, from, err := server.ReadFrom(p)
		require.NoError(t, err)
		if n == 0 {
			break
		}
		perPort[from.String()]++
	}
	assert.Equal(t, []int{64, 64}, slices.Collect(maps.Values(perPort)))
}

func TestSlowAnswersDoNotHoldBackTheNextWindow(t *testing.T) {
	var held []*request
	r := serve(t, func(r *request) {
		held = append(held, r)
		if len(held) == fewEnough {
			for _, r := range slices.Backward(held) {
				echo(r)
			}
		}
	})
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) { requireEchoes(t, l, tk, r, fewEnough) })
}

func TestAFewSlowNamesDoNotHoldUpTheRest(t *testing.T) {
	r := serve(t, func(r *request) {
		if r.Name() != "slow.test." {
			echo(r)
		}
	})
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		for range 2 * uvdns.MaxSockets {
			uv.AllSettled(l, r.ResolveA(ctx, l, "slow.test")).Finally(func() { assert.Error(t, ctx.Err()) })
			requireEchoes(t, l, tk, r, 64)
		}
	})
}

func TestEveryQueryOfABurstTimesOut(t *testing.T) {
	r := serve(t, ignore)
	r.Timeout = brief
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for _, result := range testkit.Must(uv.AllSettled(l, burst(t.Context(), l, r, 10_000)...).Await(tk)) {
			require.ErrorIs(t, result.Err, uvdns.ErrTimeout)
		}
	})
}

func TestWaitingForATurnAtAWorkingServerIsNoTimeout(t *testing.T) {
	if testing.Short() {
		t.Skip("it has to outlast a timeout that a busy machine can meet")
	}
	r := serve(t, overTCP(func(r *request) { time.AfterFunc(250*time.Millisecond, func() { echo(r) }) }))
	r.Timeout = 1500 * time.Millisecond
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) { requireEchoes(t, l, tk, r, fewEnough) })
}

func TestABusyLoopIsNoTimeout(t *testing.T) {
	answered := make(chan bool)
	r := serve(t, func(r *request) { answerWell(r); close(answered) })
	r.Timeout = time.Millisecond
	found, err := await(t, func(l *uv.Loop) *uv.Promise[[]netip.Addr] {
		defer time.Sleep(brief)
		defer func() { <-answered }()
		return r.ResolveA(t.Context(), l, "host.test")
	})
	require.NoError(t, err)
	assert.Equal(t, goodAddrs, found)
}

func TestEveryQueryOfABurstHearsOfARefusal(t *testing.T) {
	r := serve(t, echo)
	r.Servers = append([]string{deadServer(t)}, r.Servers...)
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) { requireEchoes(t, l, tk, r, fewEnough) })
}

func TestIDsAndPortsCannotBeForeseen(t *testing.T) {
	const count = 64
	seen := newTally[[2]uint16]()
	r := serve(t, func(r *request) {
		seen <- [2]uint16{r.ID, r.From.Port()}
		answerWell(r)
	})
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for i := range count {
			testkit.Must(r.ResolveA(t.Context(), l, fmt.Sprint("host", i)).Await(tk))
		}
	})
	all := seen.all()
	for field, what := range []string{"ids", "ports"} {
		steps := map[uint16]bool{}
		for i := 1; i < count; i++ {
			steps[all[i][field]-all[i-1][field]] = true
		}
		assert.Greater(t, len(steps), count*3/4, what)
	}
}

func TestRepliesThatPiledUpBehindABusyLoopAreNoTimeout(t *testing.T) {
	const queries, timeout = 64, 200 * time.Millisecond // more than one poll reads
	answered := newTally[bool]()
	r := serve(t, func(r *request) {
		answerWell(r)
		answered <- true
	})
	r.Timeout = timeout
	found, err := await(t, func(l *uv.Loop) *uv.Promise[[][]netip.Addr] {
		return uv.NewPromise(l, func(all uv.Resolver[[][]netip.Addr]) {
			l.SetImmediate(func() {
				var each []*uv.Promise[[]netip.Addr]
				for range queries {
					each = append(each, r.ResolveA(t.Context(), l, "host.test"))
				}
				all.Adopt(uv.All(l, each...))
				for range queries {
					<-answered
				}
				time.Sleep(timeout + brief)
			})
		})
	})
	require.NoError(t, err)
	assert.Len(t, found, queries)
}

func TestTheLongestTimeoutIsTakenAtItsWord(t *testing.T) {
	r := serve(t, func(r *request) {
		time.Sleep(brief)
		answerWell(r)
	})
	r.Timeout = math.MaxInt64
	requireGood(t, r)
}

func TestCancelledQueriesLeaveAQueueThatIsStuck(t *testing.T) {
	const stuck = 200 // more than a silent server is sent at once
	r := serve(t, ignore)
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		ctx, cancelStuck := l.WithCancel(t.Context())
		defer cancelStuck()
		for range stuck {
			r.ResolveA(ctx, l, "host.test").OnSettled(func([]netip.Addr, error) {})
		}
		for range 10 * stuck {
			ctx, cancel := l.WithCancel(ctx)
			query := r.ResolveA(ctx, l, "host.test")
			cancel()
			assert.ErrorIs(t, testkit.ErrorOf(query.Await(tk)), context.Canceled)
		}
		assert.LessOrEqual(t, uvdns.Waiting(l), 2*stuck)
	})
}

//go:build unix

package uvdns_test

import (
	"context"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvdns"
)

func TestThousandsAtOnceNeedFewDescriptors(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 256, Max: 256}))
	for count, handle := range map[int]func(*request){5000: echo, 500: overTCP(echo)} {
		r := serve(t, handle)
		r.Timeout, r.Tries = 2*time.Second, 20
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) { requireEchoes(t, l, tk, r, count) })
	}
}

func TestASilentServerHoldsFewSocketsAndDelaysNoOther(t *testing.T) {
	silent, working := serve(t, ignore), serve(t, answerWell)
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		open := func() int { return len(testkit.Must(os.ReadDir("/dev/fd"))) }
		before := open()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		uv.AllSettled(l, burst(ctx, l, silent, 4000)...)
		for open() < before+uvdns.MaxSockets {
			testkit.Must(l.Sleep(brief).Await(tk))
		}
		testkit.Must(l.Sleep(4 * brief).Await(tk))
		assert.InDelta(t, before+uvdns.MaxSockets, open(), 1) // libuv may have made its spare
		assert.Equal(t, goodAddrs, testkit.Must(working.ResolveA(t.Context(), l, "host.test").Await(tk)))
	})
}

func TestNoDescriptorIsAnError(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	// A live server's accept would hold a descriptor for a moment, and then free it.
	r := uvdns.Resolver{Servers: []string{deadServer(t)}, Timeout: patient, Tries: 1}
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		release := testkit.ExhaustDescriptors(t, 0)
		assert.ErrorIs(t, testkit.ErrorOf(burst(t.Context(), l, r, 1)[0].Await(tk)), libuv.EMFILE)
		release()
		assert.ErrorIs(t, testkit.ErrorOf(burst(t.Context(), l, r, 1)[0].Await(tk)), libuv.ECONNREFUSED)
	})
}

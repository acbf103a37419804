package cluster_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/cluster"
)

// received waits for count samples.
func (r rig) received(w *cluster.Worker, count int) (got []sample) {
	all, resolver := uv.WithResolvers[int](r.loop)
	defer samples.On(w, func(p sample) {
		got = append(got, p)
		if len(got) == count {
			resolver.Resolve(count)
		}
	})()
	testkit.Must(all.Await(r.task))
	return got
}

func TestMessagesKeepTheirOrder(t *testing.T) {
	withPrimary(t, mirror, func(r rig) {
		w := testkit.Must(r.Fork())
		var sent []sample
		full, drained := false, false
		w.OnDrain(func() { drained = true })
		for i := range 500 {
			sent = append(sent, sample{i, strings.Repeat("é\n", i*i%1500)})
			full = !testkit.Must(samples.Send(w, sent[i]))
		}
		assert.Equal(t, sent, r.received(w, len(sent)))
		assert.True(t, full && drained)
	})
}

func TestStringsAndBytesArriveUnchanged(t *testing.T) {
	withPrimary(t, mirror, func(r rig) {
		w := testkit.Must(r.Fork())
		for _, text := range []string{"", "\x00\xff\"", strings.Repeat("\xff", cluster.MaxMessage)} {
			testkit.Must(blobs.Send(w, []byte(text)))
			assert.True(t, text == r.note(w))
		}
		assert.ErrorIs(t, testkit.ErrorOf(blobs.Send(w, make([]byte, cluster.MaxMessage+1))), cluster.ErrTooLarge)

		cluster.Topic[int](notes).On(w, func(int) { t.Error("a string is no int") })
		testkit.Must(blobs.Send(w, []byte("1")))
		assert.ErrorContains(t, next(r, w.OnError), "sent as a string")
	})
}

func TestTheSizeLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("JSON of this size takes seconds under the race detector")
	}
	withPrimary(t, mirror, func(r rig) {
		w := testkit.Must(r.Fork())
		largest := sample{Text: strings.Repeat("a", cluster.MaxMessage-len(`{"Number":0,"Text":""}`))}
		assert.ErrorIs(t, testkit.ErrorOf(samples.Send(w, sample{10, largest.Text})), cluster.ErrTooLarge)
		testkit.Must(samples.Send(w, largest))
		testkit.Must(samples.Send(w, sample{}))
		assert.ErrorContains(t, next(r, w.OnError), `nothing listens on topic "samples"`)
		assert.True(t, largest == r.received(w, 1)[0])
	})
}

func TestMessagesWaitForAListener(t *testing.T) {
	withPrimary(t, mirror, func(r rig) {
		w := testkit.Must(r.Fork())
		sent := []sample{{Number: 1}, {Number: 2}}
		for _, p := range sent {
			testkit.Must(samples.Send(w, p))
		}
		testkit.Must(orders.Send(w, "exit"))
		next(r, w.OnExit)
		assert.Equal(t, sent, r.received(w, 2))
		assert.ErrorIs(t, testkit.ErrorOf(orders.Send(w, "too late")), cluster.ErrDisconnected)
	})
}

func TestATopicForEachRequestLeavesNothing(t *testing.T) {
	withPrimary(t, mirror, func(r rig) {
		const requests = 20_000
		w, before := testkit.Must(r.Fork()), testkit.LiveHeap()
		for i := range requests {
			cluster.Topic[int](strconv.Itoa(i)).On(w, func(int) {})()
		}
		assert.Less(t, int(testkit.LiveHeap())-int(before), 16*requests)

		stale := samples.On(w, func(sample) {})
		stale()
		r.loop.NextTick(stale) // it must not remove the next listener
		testkit.Must(samples.Send(w, sample{Number: 1}))
		assert.Equal(t, []sample{{Number: 1}}, r.received(w, 1))
	})
}

func TestLastWordsSurviveAFailedWrite(t *testing.T) {
	withPrimary(t, mirror, func(r rig) {
		w := testkit.Must(r.Fork())
		testkit.Must(orders.Send(w, "exit"))
		// The loop is held here until the worker is dead, but not reaped.
		assert.NoError(t, unix.Waitid(unix.P_PID, w.Pid(), new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil))
		_, _ = orders.Send(w, "to nobody")
		assert.Equal(t, "last words", r.note(w))
	})
}

func TestAPanicCostsOneMessage(t *testing.T) {
	withPrimary(t, mirror, func(r rig) {
		w, uncaught := testkit.Must(r.Fork()), 0
		r.loop.OnUncaught(func(error) { uncaught++ })
		var got []int
		samples.On(w, func(p sample) {
			got = append(got, p.Number)
			panic("in a listener")
		})
		for i := range 3 {
			testkit.Must(samples.Send(w, sample{Number: i}))
		}
		w.Disconnect()
		next(r, w.OnExit)
		assert.Equal(t, []int{0, 1, 2}, got)
		assert.Equal(t, 3, uncaught)
	})
}

func TestBadMessages(t *testing.T) {
	withPrimary(t, mirror, func(r rig) {
		w := testkit.Must(r.Fork())
		assert.ErrorContains(t, testkit.ErrorOf(cluster.Topic[float64]("x").Send(w, math.NaN())), "NaN")
		for _, topic := range []cluster.Topic[int]{"", cluster.Topic[int](strings.Repeat("a", 256))} {
			assert.ErrorIs(t, testkit.ErrorOf(topic.Send(w, 0)), libuv.EINVAL)
			assert.ErrorIs(t, testkit.PanicOf(func() { topic.On(w, func(int) {}) }), libuv.EINVAL)
		}
		for _, nobody := range []cluster.Peer{nil, (*cluster.Worker)(nil), (*cluster.Member)(nil)} {
			assert.ErrorIs(t, testkit.ErrorOf(orders.Send(nobody, "")), libuv.EINVAL)
		}
		testkit.Elsewhere(func() { assert.ErrorIs(t, testkit.ErrorOf(orders.Send(w, "")), uv.ErrWrongGoroutine) })

		cluster.Topic[int](samples).On(w, func(int) { t.Error("a sample is no int") })
		testkit.Must(samples.Send(w, sample{}))
		assert.ErrorContains(t, next(r, w.OnError), `on topic "samples"`)
	})
}

func TestGarbageEndsTheChannel(t *testing.T) {
	withPrimary(t, cluster.Config{Program: "sh", Args: []string{"-c", "echo garbage >&3"}}, func(r rig) {
		assert.ErrorContains(t, next(r, testkit.Must(r.Fork()).OnError), "no message")
	})
}

package handles_test

import (
	"errors"
	"io"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

func TestAStreamReadsIntoTheCallersBuffersAndHandsEachBack(t *testing.T) {
	forEachStream(t, func(t *testing.T, loop *libuv.Loop, w, r handles.Stream) {
		want := testkit.Noise(100_000)
		must(w.Write(want, func(error) { assert.NoError(t, w.Close(nil)) }))
		whole, filled, lent := make([]byte, len(want)+1000), 0, 0
		var end testkit.Outcome
		require.NoError(t, r.ReadStartInto(func(suggested int) []byte {
			assert.Positive(t, suggested)
			assert.Zero(t, lent)
			lent++
			return whole[filled : filled+1000]
		}, func(p []byte, err error) {
			if cap(p) > 0 {
				assert.Same(t, &whole[filled], &p[:1][0])
				lent--
			}
			filled += len(p)
			if err != nil {
				end.Done(err)
			}
		}))
		assert.Equal(t, io.EOF, end.Await(t, loop))
		assert.Equal(t, want, whole[:filled])
		assert.Zero(t, lent)
	})
}

func TestAnAllocationThatFailsLosesNoData(t *testing.T) {
	forEachStream(t, func(t *testing.T, loop *libuv.Loop, w, r handles.Stream) {
		must(w.Write([]byte("kept"), nil))
		assert.ErrorIs(t, r.ReadStartInto(nil, func([]byte, error) {}), libuv.ErrNilCallback)
		for _, panics := range []bool{false, true} {
			var failure testkit.Outcome
			require.NoError(t, r.ReadStartInto(func(int) []byte {
				assert.ErrorIs(t, r.Close(nil), libuv.EBUSY)
				assert.ErrorIs(t, r.ReadStop(), libuv.EBUSY)
				if panics {
					panic(io.ErrShortBuffer)
				}
				return nil
			}, func(_ []byte, err error) {
				failure.Done(err)
				assert.NoError(t, r.ReadStop())
			}))
			thrown := testkit.PanicOf(func() { testkit.Run(t, loop) })
			assert.Equal(t, panics, thrown != nil)
			assert.ErrorIs(t, failure.Err, libuv.ENOBUFS)
		}
		read(t, r).expect(t, loop, "kept")
	})
}

func TestAGoexitBetweenTheAllocationAndTheReadClosesTheHandle(t *testing.T) {
	if !testkit.Isolated(t) { // on Windows, the loop is leaked
		return
	}
	for _, allocate := range []func(*uv.Loop){func(*uv.Loop) { runtime.Goexit() }, func(l *uv.Loop) { l.NextTick(runtime.Goexit) }} {
		a, b, err := handles.SocketPair()
		require.NoError(t, err)
		closed := false
		testkit.Elsewhere(func() {
			_ = uv.Run(func(l *uv.Loop) {
				r, w := must(handles.NewTCP(l.Raw())), must(handles.NewTCP(l.Raw()))
				assert.NoError(t, errors.Join(r.Open(a), w.Open(b), a.Close(), b.Close()))
				must(w.Write([]byte("x"), nil))
				assert.NoError(t, r.ReadStartInto(func(int) []byte {
					allocate(l)
					return make([]byte, 1)
				}, func([]byte, error) { t.Error("it was read") }))
				l.AddCleanup(func() { assert.NoError(t, r.Close(func() { closed = true })) })
			})
			t.Error("Run returned")
		})
		assert.True(t, closed)
		runtime.GC() // which objects to a buffer that is still pinned
	}
}

func TestAReadIntoAReusedBufferAllocatesNothing(t *testing.T) {
	loop := testkit.NewLoop(t)
	w, r := tcpPair(t, loop)
	require.NoError(t, w.SetNoDelay(true))
	buffer, message, unread := make([]byte, 100), []byte("ping"), 0
	require.NoError(t, r.ReadStartInto(func(int) []byte { return buffer }, func(p []byte, _ error) { unread -= len(p) }))
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		for unread = must(w.TryWrite(message)); unread > 0; {
			must(loop.Run(libuv.RunOnce))
		}
	}))
}

func TestDatagramsAreReadIntoTheCallersBuffers(t *testing.T) {
	loop := testkit.NewLoop(t)
	udp := boundUDP(t, loop)
	self := must(udp.LocalAddr())
	var kept []handles.Datagram
	require.NoError(t, udp.RecvStartInto(func(int) []byte {
		assert.ErrorIs(t, udp.RecvStop(), libuv.EBUSY)
		return make([]byte, 4)
	}, func(d handles.Datagram, err error) {
		assert.NoError(t, err)
		assert.Equal(t, 4, cap(d.Data))
		if d.Addr.IsValid() {
			kept = append(kept, d)
		}
	}))
	for _, message := range []string{"one", "", "too long"} {
		must(udp.Send([]byte(message), self, nil))
	}
	testkit.Until(t, loop, func() bool { return len(kept) == 3 })
	if testkit.Windows { // Wine does not say how much of it has arrived
		kept[2].Data = kept[2].Data[:4]
	}
	assert.Equal(t, []handles.Datagram{
		{Data: []byte("one"), Addr: self}, {Data: []byte{}, Addr: self}, {Data: []byte("too "), Addr: self, Truncated: true},
	}, kept)
}

func TestABatchIsReadIntoOneOfTheCallersBuffers(t *testing.T) {
	loop := testkit.NewLoop(t)
	udp := must(handles.NewUDPWith(loop, handles.UDPOptions{Batch: true}))
	if !udp.Batching() {
		t.Skip("there is no recvmmsg on ", runtime.GOOS)
	}
	require.NoError(t, udp.Bind(anyLoopbackPort, 0))
	for _, message := range []string{"a", "b"} {
		require.NoError(t, udp.TrySend([]byte(message), must(udp.LocalAddr())))
	}
	size, got := 1000, trace{}
	require.NoError(t, udp.RecvStartInto(func(int) []byte { return make([]byte, size) }, func(d handles.Datagram, err error) {
		runtime.GC()
		switch {
		case err != nil:
			assert.ErrorIs(t, err, libuv.ENOBUFS)
			got, size = append(got, "too small"), 3<<16
		case d.Addr.IsValid():
			got = append(got, string(d.Data))
		default:
			assert.Equal(t, size, cap(d.Data))
			got = append(got, "handed back")
			assert.NoError(t, udp.Close(nil))
		}
	}))
	testkit.Run(t, loop)
	assert.Equal(t, trace{"too small", "a", "b", "handed back"}, got)
}

func TestTheRestOfABatchCanBeKeptAfterASwitchToTheCallersBuffers(t *testing.T) {
	loop := testkit.NewLoop(t)
	udp := must(handles.NewUDPWith(loop, handles.UDPOptions{Batch: true}))
	if !udp.Batching() {
		t.Skip("there is no recvmmsg on ", runtime.GOOS)
	}
	require.NoError(t, udp.Bind(anyLoopbackPort, 0))
	var kept [][]byte
	allocate := func(suggested int) []byte { return make([]byte, suggested) }
	keep := func(d handles.Datagram, _ error) {
		if d.Addr.IsValid() {
			kept = append(kept, d.Data)
		}
	}
	for round, message := range []string{"first", "again"} {
		for range 2 {
			must(udp.Send([]byte(message), must(udp.LocalAddr()), nil))
		}
		testkit.Run(t, loop)
		require.NoError(t, udp.RecvStart(func(handles.Datagram, error) {
			assert.NoError(t, errors.Join(udp.RecvStop(), udp.RecvStartInto(allocate, keep)))
		}))
		testkit.Until(t, loop, func() bool { return len(kept) > round })
		require.NoError(t, udp.RecvStop())
	}
	assert.Equal(t, [][]byte{[]byte("first"), []byte("again")}, kept)
}

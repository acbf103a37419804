package handles_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

// writeAtOnce expects TryWrite to take everything, unless it is a pipe on Windows.
func writeAtOnce(t *testing.T, w handles.Stream, buffers ...[]byte) {
	n, err := w.TryWrite(buffers...)
	if testkit.Windows && w.Type() == libuv.PipeHandle {
		assert.ErrorIs(t, err, libuv.EAGAIN)
		must(w.Writev(buffers, nil))
		return
	}
	assert.Equal(t, len(bytes.Join(buffers, nil)), must(n, err))
}

func TestWritesArriveInOrderAndThenTheEnd(t *testing.T) {
	forEachStream(t, func(t *testing.T, loop *libuv.Loop, w, r handles.Stream) {
		assert.True(t, w.IsWritable() && r.IsReadable())
		writeAtOnce(t, w, []byte("a"))
		writeAtOnce(t, w, []byte("b"), nil, []byte("c"))
		var written testkit.Outcome
		request := must(w.Write([]byte("d"), written.Done))
		assert.True(t, request.Pending())
		assert.NoError(t, written.Await(t, loop))
		assert.False(t, request.Pending())
		require.NoError(t, w.Close(nil))

		got := read(t, r)
		assert.ErrorIs(t, r.ReadStart(func([]byte, error) {}), libuv.EALREADY)
		assert.Equal(t, io.EOF, got.end.Await(t, loop))
		assert.ErrorIs(t, got.end.Err, libuv.EOF)
		assert.Equal(t, "abcd", string(got.data))
		assert.False(t, r.IsActive())
	})
}

func TestEmptyBuffers(t *testing.T) {
	large := bytes.Repeat([]byte("x"), 5000) // pinned, where a small one is copied
	forEachStream(t, func(t *testing.T, loop *libuv.Loop, w, r handles.Stream) {
		got := read(t, r)
		assert.ErrorIs(t, testkit.ErrorOf(w.Writev(nil, nil)), libuv.EINVAL)
		assert.ErrorIs(t, testkit.ErrorOf(w.TryWrite()), libuv.EINVAL)
		for _, buffers := range [][][]byte{
			{nil}, {{}, {}}, {nil, []byte("a")}, {[]byte("b"), nil}, {nil, large, nil, large, {}},
			append(make([][]byte, 3000), large),
		} {
			var written testkit.Outcome
			must(w.Writev(buffers, written.Done))
			assert.NoError(t, written.Await(t, loop))
			want := string(bytes.Join(buffers, nil))
			writeAtOnce(t, w, buffers...)
			got.expect(t, loop, want+want)
		}
	})
}

func TestAStalledReaderGetsEverythingAfterACollection(t *testing.T) {
	const total = 16 << 20
	forEachStream(t, func(t *testing.T, loop *libuv.Loop, w, r handles.Stream) {
		random, sent, completed := rand.NewChaCha8([32]byte{}), sha256.New(), 0
		for left := total; left > 0; {
			chunk := make([]byte, min(1<<(random.Uint64()%21), left))
			must(io.ReadFull(io.TeeReader(random, sent), chunk))
			left -= len(chunk)
			must(w.Write(chunk, func(err error) {
				assert.NoError(t, err)
				completed += len(chunk)
			}))
		}
		assert.Greater(t, w.WriteQueueSize(), total/2)
		assert.ErrorIs(t, testkit.ErrorOf(w.TryWrite([]byte("x"))), libuv.EAGAIN)
		for range 3 {
			runtime.GC()
			runtime.KeepAlive(bytes.Repeat([]byte{0xff}, total)) // would overwrite what was freed
		}
		got := read(t, r)
		testkit.Until(t, loop, func() bool { return len(got.data) == total && completed == total })
		assert.Equal(t, [32]byte(sent.Sum(nil)), sha256.Sum256(got.data))
		assert.Zero(t, w.WriteQueueSize())
	})
}

func TestWritesThatRaceACloseCompleteOnce(t *testing.T) {
	forEachStream(t, func(t *testing.T, loop *libuv.Loop, w, r handles.Stream) {
		chunk, outcomes, closed := make([]byte, 64<<10), make([]testkit.Outcome, 1000), false
		for i := range outcomes {
			must(w.Write(chunk, func(err error) {
				assert.False(t, closed)
				assert.True(t, i == 0 || outcomes[i-1].Calls == 1 || testkit.Windows && w.IsClosing(), "out of order")
				outcomes[i].Done(err)
				if i == 20 {
					assert.NoError(t, w.Close(func() { closed = true }))
				}
			}))
		}
		var shutDown testkit.Outcome
		must(w.Shutdown(shutDown.Done))
		require.NoError(t, r.ReadStart(func([]byte, error) {}))
		testkit.Until(t, loop, func() bool { return closed })
		for _, outcome := range outcomes {
			assert.Equal(t, 1, outcome.Calls)
		}
		assert.NoError(t, outcomes[20].Err)
		if !testkit.Windows { // which may have taken them all already
			assert.ErrorIs(t, outcomes[999].Err, libuv.ECANCELED)
		}
		assert.ErrorIs(t, shutDown.Await(t, loop), libuv.ECANCELED)
		assert.ErrorIs(t, testkit.ErrorOf(w.Write(chunk, nil)), libuv.ErrClosed)
	})
}

func TestWritingToAClosedPeerIsAnError(t *testing.T) {
	forEachStream(t, func(t *testing.T, loop *libuv.Loop, w, r handles.Stream) {
		require.NoError(t, r.Close(nil))
		var err error
		for err == nil { // TCP takes the first write
			var written testkit.Outcome
			_, err = w.Write([]byte("x"), written.Done)
			if err == nil {
				err = written.Await(t, loop)
			}
		}
		if !testkit.Windows { // where the code depends on the stream and on libuv's version
			assert.ErrorIs(t, err, syscall.EPIPE)
		}
	})
}

func TestReadStopHoldsDataBack(t *testing.T) {
	forEachStream(t, func(t *testing.T, loop *libuv.Loop, w, r handles.Stream) {
		require.NoError(t, r.ReadStart(func([]byte, error) { t.Error("read while stopped") }))
		require.NoError(t, r.ReadStop())
		err := w.SetBlocking(true)
		assert.True(t, err == nil || testkit.Windows && errors.Is(err, errors.ErrUnsupported), err)
		must(w.Write([]byte("held"), nil))
		assert.Zero(t, w.WriteQueueSize())
		testkit.Run(t, loop)
		read(t, r).expect(t, loop, "held")
	})
}

func TestAReadAndATryWriteAllocateNothing(t *testing.T) {
	testkit.SkipOnWindows(t, "a pipe takes no write at once")
	loop := testkit.NewLoop(t)
	w, r := socketPair(t, loop, false)
	message, received := []byte("ping"), 0
	require.NoError(t, r.ReadStart(func(p []byte, _ error) { received += len(p) }))
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		must(w.TryWrite(message))
		must(loop.Run(libuv.RunNoWait))
	}))
	assert.Equal(t, 101*len(message), received)
}

func TestPhasesRunInOrder(t *testing.T) {
	testkit.SkipOnWindows(t, "a write completes through the poller, in no fixed order with a read")
	loop := testkit.NewLoop(t)
	w, r := socketPair(t, loop, false)
	var got trace
	require.NoError(t, must(handles.NewIdle(loop)).Close(func() {
		got.note("close")()
		assert.NoError(t, loop.Stop())
	}))
	require.NoError(t, r.ReadStart(func([]byte, error) { got.note("poll")() }))
	for name, w := range watchers(loop) {
		require.NoError(t, w.Start(got.note(name)))
	}
	must(w.Write([]byte("x"), func(error) { got.note("pending")() }))
	require.NoError(t, must(handles.NewTimer(loop)).Start(0, 0, got.note("timers")))
	testkit.Run(t, loop)
	assert.Equal(t, trace{"timers", "pending", "idle", "prepare", "poll", "check", "close"}, got)
}

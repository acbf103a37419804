package uvio_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// pastSystemBuffers is more than a loopback connection holds in the kernel.
const pastSystemBuffers = 24 << 20

// withPeer runs body with a socket, whose other end is package net's and reads nothing by itself.
func withPeer(t *testing.T, body func(tk *uv.Task, s *uvnet.Socket, peer net.Conn)) {
	testkit.NoLeaks(t)
	listener := testkit.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	defer listener.Close()
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		s := testkit.Must(uvnet.Dial(l, "tcp", listener.Addr().String()).Await(tk))
		defer s.Close()
		peer := testkit.Must(listener.Accept())
		defer peer.Close()
		body(tk, s, peer)
	})
}

func readAll(l *uv.Loop, r io.Reader) *uv.Promise[[]byte] {
	return uv.Go(l, func(context.Context) ([]byte, error) { return io.ReadAll(r) })
}

// inCallback runs fn outside any task.
func inCallback(tk *uv.Task, fn func()) {
	done, r := uv.WithResolvers[int](tk.Loop())
	tk.Loop().SetImmediate(func() {
		defer r.Resolve(0)
		fn()
	})
	testkit.Must(done.Await(tk))
}

// A valve is a device that takes one write each time that it is opened.
type valve struct {
	uvio.Device
	feed  *uvio.Feed
	taken []string
}

func (v *valve) Write(f *uvio.Feed, p []byte) (int, bool, error) {
	n := min(len(p), 2)
	v.feed, v.taken = f, append(v.taken, string(p[:n]))
	return n, true, nil
}

func (*valve) Close(*uvio.Feed) {}

func (v *valve) open(tk *uv.Task, times int) {
	for range times {
		inCallback(tk, func() { v.feed.Flushed(nil) })
	}
}

func TestWritersOfEveryKindAreServedInTheOrderThatTheyCame(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		v := new(valve)
		s := uvio.New(l, v, uvio.Options{Writable: true})
		var returned []string
		start := func(ctx context.Context, text string) {
			testkit.Task(l, func(*uv.Task) {
				n, _ := s.Blocking().WriteContext(ctx, []byte(text))
				returned = append(returned, text[:n])
			})
		}
		ctx, cancel := l.WithCancel(t.Context())
		start(t.Context(), "aaaa")
		inCallback(tk, func() { testkit.Must(s.Writer().Write([]byte("bbb"))) })
		start(ctx, "never")
		start(t.Context(), "ccc")
		testkit.Must(s.Send([]byte("d")))
		cancel()
		v.open(tk, 2)
		assert.Equal(t, []string{"", "aaaa"}, returned)
		v.open(tk, 5)
		assert.Equal(t, []string{"", "aaaa", "ccc"}, returned)
		assert.Equal(t, "aa aa bb b cc c d", strings.Join(v.taken, " "))
	})
}

func TestTasksThatAlwaysWriteDoNotStarveFlushOrDrain(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		v := new(valve)
		s := uvio.New(l, v, uvio.Options{Writable: true})
		defer s.Close()
		for range 2 {
			testkit.Task(l, func(*uv.Task) {
				for err := error(nil); err == nil; {
					_, err = s.Writer().Write([]byte("xxx"))
				}
			})
		}
		flushed, drained := false, false
		s.OnDrain(func() { drained = true })
		assert.False(t, testkit.Must(s.Send(make([]byte, uvio.HighWaterMark))))
		s.Flush().OnSettled(func(_ struct{}, err error) { flushed = err == nil })
		v.open(tk, 4+uvio.HighWaterMark/2)
		assert.True(t, flushed && drained)
	})
}

func TestAPeerThatFallsTooFarBehindCallbacksIsClosed(t *testing.T) {
	withPeer(t, func(tk *uv.Task, s *uvnet.Socket, _ net.Conn) {
		inCallback(tk, func() {
			var err error
			total := 0
			for p := make([]byte, 1<<20); err == nil; total += len(p) {
				_, err = s.Writer().Write(p)
			}
			assert.ErrorIs(t, err, uvio.ErrQueueFull)
			assert.ErrorIs(t, s.Err(), uvio.ErrQueueFull)
			assert.Greater(t, total, uvio.MaxQueued)
			assert.Less(t, total, uvio.MaxQueued+pastSystemBuffers)
		})
	})
}

func TestCloseSendsWhatWasAcceptedAndFailsWhatWaits(t *testing.T) {
	withPeer(t, func(tk *uv.Task, s *uvnet.Socket, peer net.Conn) {
		data, conn := testkit.Noise(pastSystemBuffers), s.Conn()
		inCallback(tk, func() { testkit.Must(conn.Write(data)) })
		waiting := uv.Async(tk.Loop(), func(*uv.Task) (int, error) { return conn.Write([]byte("late")) })
		require.NoError(t, conn.Close())
		assert.ErrorIs(t, testkit.ErrorOf(waiting.Await(tk)), net.ErrClosed)
		assert.ErrorIs(t, testkit.ErrorOf(s.Send(data)), net.ErrClosed)
		assert.True(t, bytes.Equal(data, testkit.Must(readAll(tk.Loop(), peer).Await(tk))))
	})
}

func TestALoggerOnASocketWorksFromEverywhere(t *testing.T) {
	const lines = 200
	for name, writerOf := range map[string]func(*uvnet.Socket) io.Writer{
		"Writer":      func(s *uvnet.Socket) io.Writer { return s.Writer() },
		"QueueWriter": func(s *uvnet.Socket) io.Writer { return s.QueueWriter() },
	} {
		t.Run(name, func(t *testing.T) {
			withPeer(t, func(tk *uv.Task, s *uvnet.Socket, peer net.Conn) {
				l, log := tk.Loop(), slog.New(slog.NewTextHandler(writerOf(s), nil))
				all := readAll(l, peer)
				say := func() {
					for range lines {
						log.Info("hello")
					}
				}
				elsewhere := uv.Go(l, func(context.Context) (struct{}, error) { say(); return struct{}{}, nil })
				tasks := uv.All(l, testkit.Task(l, func(*uv.Task) { say() }), testkit.Task(l, func(*uv.Task) { say() }), elsewhere)
				inCallback(tk, say)
				testkit.Must(tasks.Await(tk))
				s.End()
				assert.Equal(t, 4*lines, bytes.Count(testkit.Must(all.Await(tk)), []byte("msg=hello\n")))
			})
		})
	}
}

func TestAGoroutineThatHoldsALockInAFullSocketsWriteBlocksNoCallback(t *testing.T) {
	withPeer(t, func(tk *uv.Task, s *uvnet.Socket, peer net.Conn) {
		w := s.Writer()
		testkit.Must(s.Send(make([]byte, pastSystemBuffers)))
		var lock sync.Mutex
		lock.Lock()
		go func() {
			defer lock.Unlock()
			testkit.Must(w.Write([]byte("first ")))
		}()
		for before := s.Buffered(); s.Buffered() == before; {
			inCallback(tk, func() {})
		}
		inCallback(tk, func() {
			lock.Lock()
			defer lock.Unlock()
			testkit.Must(w.Write([]byte("second")))
		})
		s.End()
		assert.Equal(t, "first second", string(testkit.Must(readAll(tk.Loop(), peer).Await(tk))[pastSystemBuffers:]))
	})
}

// A bottomless device takes all at once, and counts it.
type bottomless struct {
	uvio.Device
	bytes int
}

func (d *bottomless) Write(_ *uvio.Feed, p []byte) (int, bool, error) {
	d.bytes += len(p)
	return len(p), false, nil
}

type inPlace struct{ *bottomless }

func (d inPlace) WriteInPlace(p []byte) (int, error) {
	d.bytes += len(p)
	return len(p), nil
}

func TestAWriteLetsTheLoopTurnOnlyAfterAGreatDeal(t *testing.T) {
	data := make([]byte, 32<<20)
	write := func(w io.Writer) { testkit.Must(w.Write(data)) }
	copyAll := func(w io.Writer) { testkit.Must(io.Copy(w, io.LimitReader(bytes.NewReader(data), 1<<30))) }
	for name, c := range map[string]struct {
		inPlace, turns bool
		use            func(io.Writer)
	}{
		"a write": {false, true, write}, "a copy": {false, true, copyAll},
		"a write in place": {true, false, write}, "a copy in place": {true, true, copyAll},
	} {
		testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
			counter, atTurn := new(bottomless), 0
			var device uvio.Device = counter
			if c.inPlace {
				device = inPlace{counter}
			}
			l.SetImmediate(func() { atTurn = counter.bytes })
			c.use(uvio.New(l, device, uvio.Options{Writable: true}).Writer())
			assert.Equal(t, len(data), counter.bytes, name)
			assert.Equal(t, c.turns, atTurn >= 8_000_000, name)
		})
	}
}

func TestAContextEndsEachLongCall(t *testing.T) {
	withPeer(t, func(tk *uv.Task, s *uvnet.Socket, peer net.Conn) {
		l, b := tk.Loop(), s.Blocking()
		soon := func() context.Context {
			ctx, cancel := l.WithTimeout(t.Context(), time.Millisecond)
			t.Cleanup(cancel)
			return ctx
		}
		assert.ErrorIs(t, testkit.ErrorOf(b.ReadContext(soon(), []byte{0})), context.DeadlineExceeded)
		assert.ErrorIs(t, testkit.ErrorOf(b.ReadWithin(0, []byte{0})), os.ErrDeadlineExceeded)
		n, err := b.WriteContext(soon(), make([]byte, pastSystemBuffers))
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		testkit.Must(s.Send(make([]byte, pastSystemBuffers)))
		assert.ErrorIs(t, b.CloseWriteContext(soon()), context.DeadlineExceeded)
		assert.Len(t, testkit.Must(readAll(l, peer).Await(tk)), n+pastSystemBuffers)

		_, dst := plainPipe(l)
		assert.ErrorIs(t, testkit.ErrorOf(uvio.PipeContext(soon(), dst, s).Await(tk)), context.DeadlineExceeded)
		assert.True(t, s.Closed() && dst.Closed())
		var none context.Context
		assert.ErrorContains(t, testkit.ErrorOf(b.ReadContext(none, nil)), "nil context")
	})
}

func TestCompactDropsTheBlockingViewAndNoData(t *testing.T) {
	withPeer(t, func(tk *uv.Task, s *uvnet.Socket, peer net.Conn) {
		testkit.Must(io.WriteString(peer, "ab"))
		for _, want := range []byte("ab") {
			view, p := s.Blocking(), []byte{0}
			testkit.Must(view.Read(p))
			assert.Equal(t, want, p[0])
			testkit.Must(view.Write(p))
			s.Compact()
			assert.ErrorIs(t, testkit.ErrorOf(view.Read(p)), uvio.ErrClosed)
			assert.ErrorIs(t, testkit.ErrorOf(view.Write(p)), uvio.ErrClosed)
			assert.ErrorIs(t, view.Close(), uvio.ErrClosed)
		}
		s.End()
		assert.Equal(t, "ab", string(testkit.Must(readAll(tk.Loop(), peer).Await(tk))))
	})
}

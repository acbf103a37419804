package uvio_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// osPipe returns the two ends of a pipe as streams.
func osPipe(l *uv.Loop, reading, writing uvio.Options) (uvio.Readable, uvio.Writable) {
	r, w, err := handles.PipePair()
	if err != nil {
		panic(err)
	}
	open := func(file *os.File, options uvio.Options) *uvio.Stream {
		defer file.Close()
		pipe := testkit.Must(handles.NewPipe(l.Raw(), false))
		if err := pipe.Open(file); err != nil {
			panic(err)
		}
		return uvio.New(l, uvio.HandleDevice{Handle: pipe}, options)
	}
	reading.Readable, writing.Writable = true, true
	return open(r, reading), open(w, writing)
}

func plainPipe(l *uv.Loop) (uvio.Readable, uvio.Writable) {
	return osPipe(l, uvio.Options{}, uvio.Options{})
}

var errBoom = errors.New("boom")

func TestNoByteIsLostOrMovedHoweverTheEndsSwitchStyles(t *testing.T) {
	for seed := range uint64(30) {
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
			random := rand.New(rand.NewPCG(seed, 0))
			size := func() int { return random.IntN(1 << random.IntN(18)) }
			turn := func(tk *uv.Task) {
				turned, r := uv.WithResolvers[int](l)
				l.SetImmediate(func() { r.Resolve(0) })
				testkit.Must(turned.Await(tk))
			}
			r, w := plainPipe(l)
			var sent, got []byte
			testkit.Task(l, func(tk *uv.Task) {
				defer w.End()
				for range 40 {
					p := testkit.Noise(size())
					sent = append(sent, p...)
					switch random.IntN(4) {
					case 0:
						testkit.Must(w.Writer().Write(p))
					case 1:
						turn(tk)
						fallthrough
					default:
						testkit.Must(w.Send(p))
					}
					clear(p)
				}
			})
			ended := false
			r.OnEnd(func() { ended = true })
			for ; !ended; turn(tk) {
				switch random.IntN(5) {
				case 0:
					r.OffData()
					r.OnData(func(p []byte) {
						got = append(got, p...)
						if random.IntN(3) == 0 {
							r.Pause()
						}
					})
				case 1:
					r.Pause()
				case 2:
					p := make([]byte, size())
					n, _ := r.Reader().Read(p)
					got = append(got, p[:n]...)
				}
			}
			assert.True(t, bytes.Equal(sent, got), "seed %d", seed)
		})
	}
}

func TestOneSourceFeedsSeveralPipesAtTheSlowestsPace(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		data := testkit.Noise(4 << 20)
		source, feed := plainPipe(l)
		fast, toFast := plainPipe(l)
		slow, toSlow := plainPipe(l)
		pipes := uv.All(l, uvio.Pipe(toFast, source), uvio.Pipe(toSlow, source))
		testkit.Must(feed.Send(data))
		feed.End()
		fast.OnData(func([]byte) { assert.LessOrEqual(t, toSlow.Buffered(), 2*uvio.HighWaterMark) })
		testkit.Must(l.Sleep(10 * time.Millisecond).Await(tk))
		assert.True(t, bytes.Equal(data, testkit.Must(io.ReadAll(slow.Reader()))))
		assert.Equal(t, []int64{4 << 20, 4 << 20}, testkit.Must(pipes.Await(tk)))
	})
}

func TestCopyAndASharedDestinationStayOpen(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for _, shared := range []bool{false, true} {
			join := uvio.Copy
			if shared {
				join = uvio.Pipe
			}
			all, dst := osPipe(l, uvio.Options{}, uvio.Options{Shared: shared})
			for _, part := range []string{"a", "", "b"} {
				src, feed := plainPipe(l)
				testkit.Must(feed.Send([]byte(part)))
				feed.End()
				assert.EqualValues(t, len(part), testkit.Must(join(dst, src).Await(tk)))
			}
			failing, _ := plainPipe(l)
			joined := join(dst, failing)
			failing.CloseWithError(errBoom)
			assert.ErrorIs(t, testkit.ErrorOf(joined.Await(tk)), errBoom)
			require.NoError(t, dst.Writer().Close())
			assert.Equal(t, "ab", string(testkit.Must(io.ReadAll(all.Reader()))))
		}
	})
}

func TestAFailedPipeClosesBothStreams(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		src, feed := plainPipe(l)
		gone, dst := plainPipe(l)
		gone.Close()
		testkit.Must(feed.Send([]byte("x")))
		assert.ErrorIs(t, testkit.ErrorOf(uvio.Pipe(dst, src).Await(tk)), libuv.EPIPE)
		assert.True(t, src.Closed())

		src, _ = plainPipe(l)
		_, dst = plainPipe(l)
		piped := uvio.Pipe(dst, src)
		src.Close()
		assert.ErrorIs(t, testkit.ErrorOf(piped.Await(tk)), uvio.ErrClosed)
		assert.ErrorIs(t, dst.Err(), uvio.ErrClosed)
		assert.ErrorIs(t, testkit.ErrorOf(uvio.Pipe(dst, src).Await(tk)), uvio.ErrClosed)
		assert.ErrorContains(t, testkit.PanicOf(func() { uvio.Pipe(nil, src) }), "nil stream")
	})
}

func TestLostDataIsNeverSilent(t *testing.T) {
	testkit.NoLeaks(t)
	assert.ErrorIs(t, uv.Run(func(l *uv.Loop) {
		r, w := plainPipe(l)
		r.Close()
		_, _ = w.Send([]byte("x"))
	}), libuv.EPIPE)

	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		r, w := plainPipe(l)
		testkit.Must(w.Send(make([]byte, 1<<20)))
		flushed := w.Flush()
		l.SetImmediate(r.Close)
		assert.ErrorIs(t, testkit.ErrorOf(flushed.Await(tk)), libuv.EPIPE)
		assert.ErrorIs(t, w.Writer().Close(), libuv.EPIPE)
	})
}

func TestAListenersPanicStrandsNothing(t *testing.T) {
	var got []string
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		l.OnUncaught(func(error) {})
		r, w := plainPipe(l)
		for _, word := range []string{"a", "b"} {
			testkit.Must(w.Send([]byte(word)))
			testkit.Must(l.Sleep(5 * time.Millisecond).Await(tk))
		}
		w.End()
		r.OnData(func(p []byte) { got = append(got, string(p)); panic(errBoom) })
		r.OnEnd(func() { got = append(got, "."); panic(errBoom) })
		r.OnClose(func(error) { got = append(got, "closed") })
	})
	assert.Equal(t, "ab.closed", strings.Join(got, ""))
}

func TestALazyStreamKeepsTheLoopAliveOnlyWhileItIsRead(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		r, w := osPipe(l, uvio.Options{Lazy: true}, uvio.Options{})
		assert.False(t, l.Raw().Alive())
		testkit.Must(w.Send([]byte("x")))
		assert.Equal(t, 1, testkit.Must(r.Reader().Read(make([]byte, 9))))
		testkit.Must(w.Flush().Await(tk)) // on Windows the write is a request, which may end after the read
		assert.False(t, l.Raw().Alive())
	})
}

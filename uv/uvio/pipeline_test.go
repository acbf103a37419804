package uvio_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"os"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvtest"
)

// inFolder is [testkit.RunTask] in a working directory whose one file, "in", has content.
func inFolder(t *testing.T, content []byte, body func(l *uv.Loop, tk *uv.Task)) {
	t.Helper()
	t.Chdir(t.TempDir())
	testkit.Must(0, os.WriteFile("in", content, 0o600))
	testkit.RunTask(t, body)
}

func passOn(w io.Writer, r io.Reader) error { return testkit.ErrorOf(io.Copy(w, r)) }

// endless is a stage that never stops writing, and counts what it has written.
func endless(written *atomic.Int64) uvio.Stage {
	return func(w io.Writer, _ io.Reader) error {
		for piece := bytes.Repeat([]byte("line\n"), 1000); ; {
			n, err := w.Write(piece)
			written.Add(int64(n))
			if err != nil {
				return err
			}
		}
	}
}

func TestAPipelineOfWrappersGivesBackWhatWentIn(t *testing.T) {
	stages := []uvio.Stage{
		uvio.WrapWriter(gzip.NewWriter),
		uvio.WrapWriter(func(w io.Writer) io.Writer { return base64.NewEncoder(base64.StdEncoding, w) }),
		uvio.WrapReader(func(r io.Reader) (io.Reader, error) { return base64.NewDecoder(base64.StdEncoding, r), nil }),
		uvio.WrapReader(gzip.NewReader),
	}
	for _, size := range []int{0, 1, uvio.HighWaterMark, 1<<20 + 1} {
		data := testkit.Noise(size)
		inFolder(t, data, func(l *uv.Loop, tk *uv.Task) {
			for _, stages := range [][]uvio.Stage{nil, {passOn}, stages} {
				written := testkit.Must(uvio.Pipeline(t.Context(), uvfs.WriteStream(l, "out", 0o600), uvfs.ReadStream(l, "in"), stages...).Await(tk))
				assert.EqualValues(t, size, written)
				assert.True(t, bytes.Equal(data, testkit.Must(os.ReadFile("out"))), size)
			}
		})
	}
}

func TestAPipelineHasOneErrorAndClosesEverything(t *testing.T) {
	failure := errors.New("on purpose")
	for name, c := range map[string]struct {
		from, to string
		stage    uvio.Stage
		want     error
	}{
		"the source":      {"missing", "out", passOn, libuv.ENOENT},
		"the destination": {"in", "missing/out", passOn, libuv.ENOENT},
		"a stage":         {"in", "out", func(io.Writer, io.Reader) error { return failure }, failure},
		"a stage's end": {"in", "out", func(w io.Writer, r io.Reader) error {
			return errors.Join(passOn(w, r), failure)
		}, failure},
		"a panic":    {"in", "out", func(io.Writer, io.Reader) error { panic(failure) }, failure},
		"a Goexit":   {"in", "out", func(io.Writer, io.Reader) error { runtime.Goexit(); return nil }, uv.ErrGoexit},
		"bad data":   {"in", "out", uvio.WrapReader(gzip.NewReader), gzip.ErrHeader},
		"empty gzip": {os.DevNull, "out", uvio.WrapReader(gzip.NewReader), io.ErrUnexpectedEOF},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, testkit.Noise(1<<20), func(l *uv.Loop, tk *uv.Task) {
				var returned atomic.Int32
				counted := func(w io.Writer, r io.Reader) error {
					defer returned.Add(1)
					return passOn(w, r)
				}
				src, dst := uvfs.ReadStream(l, c.from), uvfs.WriteStream(l, c.to, 0o600)
				assert.ErrorIs(t, testkit.ErrorOf(uvio.Pipeline(t.Context(), dst, src, counted, c.stage, counted).Await(tk)), c.want)
				assert.True(t, src.Closed() && dst.Closed())
				assert.EqualValues(t, 2, returned.Load())
			})
		})
	}
}

func TestAStuckPipelineHoldsLittleAndEndsWithItsContext(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		var written atomic.Int64
		ctx, cancel := l.WithCancel(t.Context())
		src, unread := uvio.Transform(l, endless(&written)), uvio.Transform(l, passOn)
		piped := uvio.Pipeline(ctx, unread, src, passOn, passOn)
		// The loop runs out of work once every stage waits.
		remove := l.OnBeforeExit(func() { l.SetImmediate(cancel) })
		assert.ErrorIs(t, testkit.ErrorOf(piped.Await(tk)), context.Canceled)
		remove()
		assert.Less(t, written.Load(), int64(4<<20))
		assert.True(t, src.Closed() && unread.Closed())
	})
}

func TestAStageThatHasEnoughEndsThePipeline(t *testing.T) {
	inFolder(t, nil, func(l *uv.Loop, tk *uv.Task) {
		head := func(w io.Writer, r io.Reader) error { return passOn(w, io.LimitReader(r, 10)) }
		src := uvio.Transform(l, endless(new(atomic.Int64)))
		testkit.Must(uvio.Pipeline(t.Context(), uvfs.WriteStream(l, "out", 0o600), src, passOn, head, passOn).Await(tk))
		assert.Equal(t, "line\nline\n", string(testkit.Must(os.ReadFile("out"))))
		assert.True(t, src.Closed())
	})
}

func TestAPipelineRefusesWhatIsNil(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		s := uvio.Transform(l, passOn)
		defer s.Close()
		var none context.Context
		assert.ErrorContains(t, testkit.ErrorOf(uvio.Pipeline(none, s, s).Await(tk)), "nil context")
		assert.ErrorIs(t, testkit.ErrorOf(uvio.Pipeline(t.Context(), s, s, uvio.WrapWriter[io.Writer](nil)).Await(tk)), libuv.ErrNilCallback)
		assert.ErrorContains(t, testkit.PanicOf(func() { uvio.Pipeline(t.Context(), nil, s) }), "nil stream")
		assert.ErrorIs(t, testkit.PanicOf(func() { uvio.Transform(l, nil) }), libuv.ErrNilCallback)
	})
}

func TestATransformHasAStreamsEventsAndItsMakersValues(t *testing.T) {
	var events []string
	var who uv.Local[string]
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		note := func(event string) {
			name, _ := who.Get(l)
			events = append(events, event+" for "+name)
		}
		var s *uvio.Stream
		who.Run(l, "maker", func() {
			s = uvio.Transform(l, func(w io.Writer, r io.Reader) error {
				return testkit.ErrorOf(w.Write(bytes.ToUpper(testkit.Must(io.ReadAll(r)))))
			})
		})
		s.OnData(func(p []byte) { note(string(p)) })
		s.OnEnd(func() { note("end") })
		s.OnClose(func(error) { note("close") })
		testkit.Must(s.Send([]byte("data")))
		s.End()
	})
	assert.Equal(t, []string{"DATA for maker", "end for maker", "close for maker"}, events)
}

func TestAnIdleTransformHoldsUpNeitherVirtualTimeNorTheEnd(t *testing.T) {
	testkit.NoLeaks(t)
	result := make(chan error, 1)
	uvtest.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		s := uvio.Transform(l, func(w io.Writer, r io.Reader) error {
			result <- passOn(w, r)
			return nil
		})
		l.SetTimeout(time.Hour, func() { testkit.Must(s.Send([]byte("late"))) })
		assert.Equal(t, "late", string(testkit.Must(io.ReadAll(io.LimitReader(s.Reader(), 4)))))
	}, uvtest.VirtualTime())
	assert.ErrorIs(t, <-result, uvio.ErrClosed)
}

package uvio_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// A scripted device gives one chunk in each turn, and then its last error.
type scripted struct {
	uvio.Device
	loop   *uv.Loop
	chunks [][]byte
	last   error
	begun  bool
}

func inChunks(l *uv.Loop, text string, size int, last error) uvio.Readable {
	return uvio.New(l, &scripted{loop: l, chunks: slices.Collect(slices.Chunk([]byte(text), size)), last: last}, uvio.Options{Readable: true})
}

func (d *scripted) StartReading(f *uvio.Feed) error {
	if !d.begun {
		d.begun = true
		for _, chunk := range d.chunks {
			d.loop.SetImmediate(func() { f.Received(chunk, nil) })
		}
		d.loop.SetImmediate(func() { f.Received(nil, d.last) })
	}
	return nil
}

func (*scripted) StopReading()         {}
func (d *scripted) Close(f *uvio.Feed) { d.loop.NextTick(func() { f.Closed(nil) }) }

func allLines(ctx context.Context, tk *uv.Task, src uvio.Readable) (lines []string, err error) {
	for line, failure := range uvio.Lines(ctx, tk, src) {
		err = failure
		if err == nil {
			lines = append(lines, line)
		}
	}
	return lines, err
}

func TestLinesAreTheSameHoweverTheTextIsSavedOrCut(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for _, text := range []string{"één\n\ntwo\n", "één\n\ntwo", "één\r\n\r\ntwo\r\n", "\uFEFFéén\r\n\ntwo"} {
			for size := 1; size <= len(text); size++ {
				assert.Equal(t, []string{"één", "", "two"}, testkit.Must(allLines(t.Context(), tk, inChunks(l, text, size, io.EOF))))
			}
		}
		assert.Empty(t, testkit.Must(allLines(t.Context(), tk, inChunks(l, "", 1, io.EOF))))
		assert.ErrorContains(t, testkit.ErrorOf(allLines(t.Context(), tk, inChunks(l, "\xff\xfea\x00\n\x00", 1, io.EOF))), "UTF-16")

		lines, err := allLines(t.Context(), tk, inChunks(l, "whole\npart", 3, io.ErrUnexpectedEOF))
		assert.Equal(t, []string{"whole"}, lines)
		assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	})
}

func TestALineHasALimit(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		longest := strings.Repeat("x", uvio.MaxLine)
		for _, size := range []int{10_000, 4 << 20} {
			lines, err := allLines(t.Context(), tk, inChunks(l, longest+"\r\n"+longest+"x\nunseen\n", size, io.EOF))
			assert.True(t, slices.Equal([]string{longest}, lines))
			assert.ErrorIs(t, err, uvio.ErrLineTooLong)
		}
		unending := uvio.Transform(l, func(w io.Writer, _ io.Reader) (err error) {
			for err == nil {
				_, err = io.WriteString(w, longest)
			}
			return err
		})
		assert.ErrorIs(t, testkit.ErrorOf(allLines(t.Context(), tk, unending)), uvio.ErrLineTooLong)
		assert.True(t, unending.Closed())
	})
}

func TestABodyOwnsItsChunkAndMayAwait(t *testing.T) {
	data := testkit.Noise(2 << 20)
	inFolder(t, data, func(l *uv.Loop, tk *uv.Task) {
		var chunks [][]byte
		for chunk, err := range uvio.Chunks(t.Context(), tk, uvfs.ReadStream(l, "in")) {
			chunks = append(chunks, testkit.Must(chunk, err))
			testkit.Must(l.Sleep(0).Await(tk))
		}
		assert.True(t, bytes.Equal(data, bytes.Join(chunks, nil)))
		for _, err := range uvio.Chunks(t.Context(), tk, uvfs.ReadStream(l, "missing")) {
			assert.ErrorIs(t, err, libuv.ENOENT)
		}
	})
}

func TestARangeThatStopsEarlyClosesItsStream(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		var written atomic.Int64
		broken := uvio.Transform(l, endless(&written))
		for range uvio.Chunks(t.Context(), tk, broken) {
			idle, r := uv.WithResolvers[int](l)
			remove := l.OnBeforeExit(func() { l.SetImmediate(func() { r.Resolve(0) }) })
			testkit.Must(idle.Await(tk))
			remove()
			break
		}
		assert.Less(t, written.Load(), int64(1<<20), "it was paused meanwhile")

		panicked := uvio.Transform(l, endless(&written))
		assert.Error(t, testkit.PanicOf(func() {
			for range uvio.Lines(t.Context(), tk, panicked) {
				panic(errors.New("on purpose"))
			}
		}))

		ctx, cancel := l.WithCancel(t.Context())
		silent := uvio.Transform(l, passOn)
		l.SetImmediate(cancel)
		assert.ErrorIs(t, testkit.ErrorOf(allLines(ctx, tk, silent)), context.Canceled)
		assert.True(t, broken.Closed() && panicked.Closed() && silent.Closed())
		assert.ErrorIs(t, testkit.ErrorOf(allLines(t.Context(), tk, silent)), uvio.ErrClosed)
		assert.ErrorIs(t, testkit.ErrorOf(allLines(t.Context(), nil, silent)), uv.ErrWrongTask)
	})
}

func TestRepliesOfARangeReachAPeerThatHasEnded(t *testing.T) {
	padding := strings.Repeat(".", 4<<20) // more than the system takes at once
	for _, request := range []string{"a\nb", "a\nb\nquit\n"} {
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
			server := testkit.Must(uvnet.Listen(l, "tcp", "127.0.0.1:0", func(peer *uvnet.Socket) {
				testkit.Task(l, func(tk *uv.Task) {
					for line, err := range uvio.Lines(t.Context(), tk, peer) {
						if testkit.Must(line, err) == "quit" {
							break
						}
						testkit.Must(l.Sleep(0).Await(tk))
						testkit.Must(peer.Send([]byte(line + padding)))
					}
				})
			}))
			defer server.Close()
			client := testkit.Must(uvnet.Dial(l, "tcp", server.Addr().String()).Await(tk))
			testkit.Must(client.Send([]byte(request)))
			client.End()
			assert.True(t, "a"+padding+"b"+padding == string(testkit.Must(io.ReadAll(client.Reader()))))
		})
	}
}

package uvfs_test

import (
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvio"
)

func closing(s uvio.Common) *uv.Promise[error] {
	return uv.NewPromise(s.Loop(), func(r uv.Resolver[error]) { s.OnClose(r.Resolve) })
}

func TestRanges(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		data := string(testkit.Noise(1 << 20))
		put("a", data)
		for _, r := range [][2]int64{{0, 0}, {0, 1}, {5, 64 << 10}, {70_000, 700_001}, {9, uvfs.ToEnd}, {1 << 20, 1}, {1 << 30, 1}} {
			want := data[min(r[0], 1<<20):]
			got := testkit.Must(io.ReadAll(uvfs.ReadRange(l, "a", r[0], r[1]).Reader()))
			assert.True(t, want[:min(int64(len(want)), r[1])] == string(got), r)
		}
		assert.ErrorContains(t, testkit.ErrorOf(io.ReadAll(uvfs.ReadRange(l, "a", -1, 1).Reader())), "negative offset")
		assert.ErrorContains(t, testkit.ErrorOf(io.ReadAll(uvfs.ReadRange(l, "a", 0, -1).Reader())), "negative length")

		f := await(tk, uvfs.OpenFile(l, "a", os.O_WRONLY, 0))
		testkit.Must(f.Blocking().Seek(3, io.SeekStart))
		w := f.WriteStream()
		testkit.Must(w.Send([]byte("patch")))
		w.End()
		assert.NoError(t, await(tk, closing(w)))
		assert.True(t, data[:3]+"patch"+data[8:] == get("a"))
		assert.ErrorIs(t, failure(tk, f.Sync()), os.ErrClosed)
	})
}

func TestAStreamThatClosesItsFileKeepsEarlierWrites(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		f := await(tk, uvfs.Create(l, "a"))
		f.Write([]byte("one "))
		f.Write([]byte("two"))
		check(f.WriteStream().Writer().Close())
		assert.Equal(t, "one two", get("a"))
	})
}

func TestAListenersPanicLosesNoData(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		put("a", string(testkit.Noise(1<<20)))
		l.OnUncaught(func(err error) { assert.ErrorContains(t, err, "on purpose") })
		s, read := uvfs.ReadStream(l, "a"), 0
		s.OnData(func(p []byte) {
			read += len(p)
			panic("on purpose")
		})
		assert.NoError(t, await(tk, closing(s)))
		assert.Equal(t, 1<<20, read)
	})
}

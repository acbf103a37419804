package uvfs_test

import (
	"io"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvio"
)

func closing(s uvio.Common) *uv.Promise[error] {
	return uv.NewPromise(s.Loop(), func(r uv.Resolver[error]) { s.OnClose(r.Resolve) })
}

func TestPipesOfEverySize(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		mkfifo("fifo")
		for _, size := range sizes {
			data := string(noise(size))
			put("a", data)
			in := uvio.Pipe(uvfs.WriteStream(l, "fifo", 0), uvfs.ReadStream(l, "a"))
			assert.EqualValues(t, size, await(tk, uvio.Pipe(uvfs.WriteStream(l, "b", 0o600), uvfs.ReadStream(l, "fifo"))))
			await(tk, in)
			w := uvfs.AppendStream(l, "b", 0).Writer()
			testkit.Must(io.Copy(w, uvfs.ReadStream(l, "a").Reader()))
			check(w.Close())
			assert.True(t, data+data == get("b"), size)
		}
	})
}

func TestRanges(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		data := string(noise(1 << 20))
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

func TestStreamErrors(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		assertPathError(t, await(tk, closing(uvfs.ReadStream(l, "missing"))), "open", "missing", libuv.ENOENT)
		assertPathError(t, await(tk, closing(uvfs.ReadStream(l, "a\x00"))), "open", "a\x00", libuv.EINVAL)
		assertPathError(t, uvfs.WriteStream(l, "no/a", 0o600).Writer().Close(), "open", "no/a", libuv.ENOENT)
		assertPathError(t, testkit.ErrorOf(io.ReadAll(uvfs.ReadStream(l, ".").Reader())), "read", ".", libuv.EISDIR)
		err := failure(tk, uvio.Pipe(uvfs.WriteStream(l, "/dev/full", 0), uvfs.ReadStream(l, "/dev/zero")))
		assertPathError(t, err, "write", "/dev/full", libuv.ENOSPC)
	})
	assert.ErrorIs(t, uv.Run(func(l *uv.Loop) { uvfs.ReadStream(l, "missing") }), libuv.ENOENT, "nobody listens")
}

func TestAStuckPipeReadsLittleAndCanBeClosed(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		mkfifo("unread")
		mkfifo("unopened")
		await(tk, uvfs.Open(l, "unread"))
		for _, name := range []string{"unread", "unopened"} {
			src, dst, read := uvfs.ReadStream(l, "/dev/zero"), uvfs.WriteStream(l, name, 0), 0
			piped := uvio.Pipe(dst, src)
			src.OnDataBorrowed(func(p []byte) { read += len(p) })
			await(tk, l.Sleep(30*time.Millisecond))
			assert.Less(t, read, 1<<20)
			dst.Close()
			assert.ErrorIs(t, failure(tk, piped), uvio.ErrClosed)
		}
	})
}

func TestAListenersPanicLosesNoData(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		put("a", string(noise(1<<20)))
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

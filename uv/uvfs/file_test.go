package uvfs_test

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"strconv"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvio"
)

func TestReadsAndWrites(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		f, p := await(tk, uvfs.Create(l, "a")), make([]byte, 8)
		assert.Equal(t, "a", f.Name())
		assert.Equal(t, 5, await(tk, f.WriteAt([]byte("hello"), 2)))
		assert.Equal(t, 2, await(tk, f.Write([]byte("> "))))
		assert.Equal(t, "hello", string(p[:await(tk, f.Read(p))]))
		assert.Same(t, io.EOF, failure(tk, f.Read(p)))
		assert.Equal(t, "llo", string(p[:await(tk, f.ReadAt(p, 4))]))
		assert.Same(t, io.EOF, failure(tk, f.ReadAt(p, 7)))
		assert.Zero(t, await(tk, f.Read(nil))+await(tk, f.Write(nil)))
		assertPathError(t, failure(tk, f.ReadAt(p, -1)), "read", "a", libuv.EINVAL)
		assertPathError(t, failure(tk, await(tk, uvfs.Open(l, "a")).Write(p)), "write", "a", libuv.EBADF)
		assertPathError(t, failure(tk, uvfs.OpenFile(l, "a", os.O_CREATE|os.O_EXCL, 0)), "open", "a", libuv.EEXIST)
		log := await(tk, uvfs.OpenFile(l, "a", os.O_WRONLY|os.O_APPEND, 0))
		assert.ErrorContains(t, failure(tk, log.WriteAt(p, 0)), "opened to append")
		assert.Equal(t, "> hello", get("a"))
	})
}

func TestOperationsTakeEffectInOrder(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		f, want, then := await(tk, uvfs.Create(l, "a")), "", time.Unix(1e9, 0)
		for i := range 300 {
			f.Write([]byte(strconv.Itoa(i)))
			want += strconv.Itoa(i)
		}
		first, second := make([]byte, 10), make([]byte, 1000)
		f.ReadAt(first, 0)
		read := f.ReadAt(second, 10)
		f.Truncate(3)
		f.Chmod(0o640)
		if !testkit.Windows {
			f.Chown(-1, -1)
		}
		f.Chtimes(then, then)
		f.Sync()
		stat := f.Stat()
		await(tk, f.Close())
		assert.Equal(t, want, string(first)+string(second[:await(tk, read)]))
		info := await(tk, stat)
		assert.Equal(t, []any{int64(3), testkit.ByPlatform[fs.FileMode](0o640, 0o666), then}, []any{info.Size(), info.Mode(), info.ModTime()})
	})
}

func TestAClosedFile(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		f := await(tk, uvfs.Create(l, "a"))
		closed := f.Close()
		assert.Same(t, closed, f.Close())
		for _, err := range []error{failure(tk, f.Write([]byte("x"))), failure(tk, f.Sync()), failure(tk, f.Stat())} {
			assert.ErrorIs(t, err, fs.ErrClosed)
		}
		assert.EqualError(t, failure(tk, f.Read(nil)), "read a: file already closed")
		await(tk, closed)
	})
}

func TestBlockingFile(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		data, f := testkit.Noise(300), await(tk, uvfs.Create(l, "a")).Blocking()
		testkit.Must(io.Copy(f, bytes.NewReader(data[:200])))
		testkit.Must(f.WriteAt(data[200:], 200))
		assert.EqualValues(t, 300, testkit.Must(f.Stat()).Size())
		testkit.Must(f.Seek(0, io.SeekStart))
		require.NoError(t, iotest.TestReader(f, data))
		assertPathError(t, testkit.ErrorOf(f.Seek(-1, io.SeekStart)), "seek", "a", libuv.EINVAL)

		testkit.Must(f.Seek(0, io.SeekStart))
		assert.Equal(t, data, await(tk, uv.Go(l, func(context.Context) ([]byte, error) { return io.ReadAll(f) })))
		await(tk, uv.Then(uv.Resolved(l, 0), func(int) (int, error) {
			assert.ErrorIs(t, testkit.ErrorOf(f.Read(data)), uvio.ErrWouldWait)
			return 0, f.Close()
		}))
		assert.NoError(t, f.Close())
		assert.ErrorIs(t, testkit.ErrorOf(f.Seek(0, io.SeekStart)), fs.ErrClosed)
	})
}

func TestNewFile(t *testing.T) {
	run(t, func(l *uv.Loop, _ *uv.Task) {
		put("a", "read already,rest")
		source := testkit.Must(os.Open("a"))
		testkit.Must(source.Seek(13, io.SeekStart))
		f := testkit.Must(uvfs.NewFile(l, source, "input"))
		check(source.Close())
		assert.Equal(t, libuv.FileHandle, testkit.Must(handles.Guess(f)))
		lines := bufio.NewScanner(f.ReadStream().Reader())
		assert.True(t, lines.Scan())
		assert.Equal(t, "rest", lines.Text())

		r, w, err := os.Pipe()
		require.NoError(t, err)
		defer r.Close()
		defer w.Close()
		assertPathError(t, testkit.ErrorOf(uvfs.NewFile(l, r, "pipe")), "open", "pipe", libuv.EINVAL)
		assertPathError(t, testkit.ErrorOf(uvfs.NewFile(l, source, "closed")), "open", "closed", libuv.EBADF)
	})
}

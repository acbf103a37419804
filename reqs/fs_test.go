package reqs_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/descriptor"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
)

// A runner performs operations on the pool, or with no loop at once.
type runner struct {
	*testing.T
	loop *libuv.Loop
}

// bothWays runs a test in a new directory that has "file", which says "hello".
func bothWays(t *testing.T, test func(r runner)) {
	for _, way := range []string{"Start", "Run"} {
		t.Run(way, func(t *testing.T) {
			t.Chdir(t.TempDir())
			require.NoError(t, os.WriteFile("file", []byte("hello"), 0o600))
			r := runner{T: t}
			testkit.NoLeaks(t)
			if way == "Start" {
				r.loop = testkit.NewLoop(t)
			}
			test(r)
		})
	}
}

func try[T any](r runner, q reqs.Query[T]) (result T, err error) {
	if r.loop == nil {
		return q.Run()
	}
	var outcome testkit.Outcome
	if _, err := q.Start(r.loop, func(value T, err error) { result = value; outcome.Done(err) }); err != nil {
		return result, err
	}
	return result, outcome.Await(r, r.loop)
}

func get[T any](r runner, q reqs.Query[T]) T {
	r.Helper()
	result, err := try(r, q)
	require.NoError(r, err)
	return result
}

func (r runner) try(a reqs.Action) error {
	if r.loop == nil {
		return a.Run()
	}
	var outcome testkit.Outcome
	if _, err := a.Start(r.loop, outcome.Done); err != nil {
		return err
	}
	return outcome.Await(r, r.loop)
}

func (r runner) do(a reqs.Action) {
	r.Helper()
	require.NoError(r, r.try(a))
}

func (r runner) open(path string, flags int) reqs.File {
	file := get(r, reqs.Open(path, flags, 0o600))
	r.Cleanup(func() { assert.NoError(r, file.Close().Run()) })
	return file
}

func content(path string) string { return string(testkit.Must(os.ReadFile(path))) }

func TestErrorsNameThePath(t *testing.T) {
	bothWays(t, func(r runner) {
		for _, path := range []string{"missing", ""} {
			info, err := try(r, reqs.Stat(path))
			assert.Nil(r, info)
			assert.Equal(r, &libuv.Error{Op: "uv_fs_stat", Path: path, Code: libuv.ENOENT}, err)
		}
		assert.EqualError(r, r.try(reqs.Rename("a", "b")), "uv_fs_rename a -> b: no such file or directory (ENOENT)")
		assert.EqualError(r, r.try(reqs.Rename("file", "b\x00c")), `uv_fs_rename b\0c: it contains a NUL byte`)
		assert.ErrorIs(r, r.try(reqs.CopyFile("file", "copy", 64)), libuv.EINVAL)
		assert.ErrorIs(r, testkit.ErrorOf(try(r, reqs.Mkstemp("no template"))), libuv.EINVAL)
		for _, zero := range []reqs.Action{{}, reqs.File{}.Close(), reqs.Dir{}.Close()} {
			assert.ErrorContains(r, r.try(zero), "zero value")
		}
	})
}

func TestReadingAndWriting(t *testing.T) {
	bothWays(t, func(r runner) {
		file := get(r, reqs.Mkstemp("tempXXXXXX"))
		assert.Equal(r, 6, get(r, file.Write(reqs.CurrentOffset, []byte("abc"), []byte("def"))))
		assert.Equal(r, 2, get(r, file.Write(1, []byte("XY"))))
		assert.Equal(r, 3, get(r, r.open("file", os.O_RDONLY).SendTo(file, 2, math.MaxInt)))
		r.do(file.Truncate(8))
		r.do(file.Sync())
		r.do(file.SyncData())
		r.do(file.Chmod(0o640))
		assert.Equal(r, "aXYdefll", content(file.Name()))
		assert.Equal(r, testkit.ByPlatform[fs.FileMode](0o640, 0o666), get(r, file.Stat()).Mode())

		first, second := make([]byte, 3), make([]byte, 9)
		assert.Equal(r, 7, get(r, file.Read(1, first, nil, second)))
		assert.Equal(r, "XYd efll", string(first)+" "+string(second[:4]))
		assert.Zero(r, get(r, file.Read(8, first)))
		assert.ErrorIs(r, testkit.ErrorOf(try(r, file.Read(0))), libuv.EINVAL)
		assert.ErrorIs(r, testkit.ErrorOf(try(r, file.Write(0))), libuv.EINVAL)

		assert.ErrorIs(r, testkit.Must(file.SyscallConn()).Read(nil), errors.ErrUnsupported)
		assert.ErrorIs(r, testkit.Must(file.SyscallConn()).Control(nil), libuv.ErrNilCallback)
		require.NoError(r, descriptor.Control("", file, func(fd int) error {
			assert.Equal(r, int64(9), testkit.Must(descriptor.Seek(fd, 0, io.SeekCurrent)))
			assert.ErrorIs(r, file.Close().Run(), libuv.EBUSY)
			return nil
		}))
		r.do(file.Close())
		for _, err := range []error{r.try(file.Close()), r.try(file.Sync()), testkit.ErrorOf(reqs.NewFile(file, ""))} {
			assert.ErrorIs(r, err, libuv.ErrClosed)
			assert.ErrorIs(r, err, libuv.EBADF)
		}
	})
}

func TestEmptyBuffersToAPipeAndToDevNull(t *testing.T) {
	large := bytes.Repeat([]byte("x"), 5000)
	bothWays(t, func(r runner) {
		readEnd, writeEnd, err := os.Pipe()
		require.NoError(r, err)
		defer readEnd.Close()
		received := make(chan []byte)
		go func() { received <- testkit.Must(io.ReadAll(readEnd)) }()
		pipe := testkit.Must(reqs.NewFile(writeEnd, "pipe"))
		require.NoError(r, writeEnd.Close())
		null := r.open(os.DevNull, os.O_WRONLY)
		for _, buffers := range [][][]byte{{nil}, {nil, []byte("a")}, {[]byte("b"), nil}, append(make([][]byte, 3000), large, nil)} {
			want := len(bytes.Join(buffers, nil))
			assert.Equal(r, want, get(r, null.Write(reqs.CurrentOffset, buffers...)))
			assert.Equal(r, want, get(r, pipe.Write(reqs.CurrentOffset, buffers...)))
		}
		r.do(pipe.Close())
		assert.Equal(r, "ab"+string(large), string(<-received))
	})
}

func TestDirectories(t *testing.T) {
	bothWays(t, func(r runner) {
		made := get(r, reqs.Mkdtemp("tempXXXXXX"))
		assert.True(r, strings.HasPrefix(made, "temp"))
		assert.Empty(r, get(r, reqs.Scandir(made)))
		want := []reqs.DirEntry{{Name: "file"}, {Name: made, Type: fs.ModeDir}}
		if !testkit.Windows { // where links need a privilege
			r.do(reqs.Symlink("file", "link", 0))
			want = slices.Insert(want, 1, reqs.DirEntry{Name: "link", Type: fs.ModeSymlink})
		}
		assert.Equal(r, want, get(r, reqs.Scandir(".")))

		dir := get(r, reqs.Opendir("."))
		assert.Empty(r, get(r, dir.Read(0)))
		assert.ErrorIs(r, testkit.ErrorOf(try(r, dir.Read(-1))), libuv.EINVAL)
		assert.ElementsMatch(r, want, append(get(r, dir.Read(2)), get(r, dir.Read(2))...))
		assert.Empty(r, get(r, dir.Read(2)))
		r.do(dir.Close())
		assert.ErrorIs(r, testkit.ErrorOf(try(r, dir.Read(1))), libuv.ErrClosed)

		r.do(reqs.Rmdir(made))
		assert.ErrorIs(r, testkit.ErrorOf(try(r, reqs.Opendir(made))), fs.ErrNotExist)
	})
}

func TestNothingIsClosedUnderARequest(t *testing.T) {
	loop := testkit.NewLoop(t)
	release := testkit.BlockPool(t, loop)
	file, dir := testkit.Must(reqs.Open(".", os.O_RDONLY, 0).Run()), testkit.Must(reqs.Opendir(".").Run())
	var closed [2]testkit.Outcome
	for i, closing := range []reqs.Action{file.Close(), dir.Close()} {
		require.NoError(t, testkit.Must(closing.Start(loop, closed[i].Done)).Cancel())
		assert.ErrorIs(t, closed[i].Await(t, loop), libuv.ECANCELED)
	}

	testkit.Must(file.Sync().Start(loop, func(error) { assert.NoError(t, file.Close().Run()) }))
	request := testkit.Must(dir.Read(4).Start(loop, func(entries []reqs.DirEntry, _ error) {
		assert.Len(t, entries, 4)
		assert.NoError(t, dir.Close().Run())
	}))
	for _, err := range []error{file.Close().Run(), dir.Close().Run(), testkit.ErrorOf(dir.Read(1).Run())} {
		assert.ErrorIs(t, err, libuv.EBUSY)
	}
	assert.True(t, request.Pending())
	release()
	testkit.Run(t, loop)
	assert.False(t, request.Pending())
}

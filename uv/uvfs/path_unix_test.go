//go:build unix

package uvfs_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

func TestNamesAndAttributes(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		put("old", "abc")
		await(tk, uvfs.Rename(l, "old", "a"))
		await(tk, uvfs.Link(l, "a", "hard"))
		await(tk, uvfs.Symlink(l, "a", "soft"))
		await(tk, uvfs.Chmod(l, "soft", 0o640))
		await(tk, uvfs.Chown(l, "a", os.Getuid(), -1))
		await(tk, uvfs.Lchown(l, "soft", -1, os.Getgid()))
		await(tk, uvfs.Chtimes(l, "a", time.Unix(1e9, 0), time.Unix(2e9, 0)))
		await(tk, uvfs.Access(l, "a", reqs.CanRead|reqs.CanWrite))
		assert.Equal(t, "a", await(tk, uvfs.Readlink(l, "soft")))
		assert.Equal(t, testkit.Must(filepath.EvalSymlinks(testkit.Must(filepath.Abs("a")))), await(tk, uvfs.Realpath(l, "soft")))
		assert.Positive(t, await(tk, uvfs.Statfs(l, ".")).BlockSize)

		info, link := await(tk, uvfs.Stat(l, "soft")), await(tk, uvfs.Lstat(l, "soft"))
		assert.Equal(t, fs.FormatFileInfo(testkit.Must(os.Stat("soft"))), fs.FormatFileInfo(info))
		assert.Equal(t, []any{fs.FileMode(0o640), time.Unix(2e9, 0)}, []any{info.Mode(), info.ModTime()})
		assert.Equal(t, fs.ModeSymlink, link.Mode().Type())
		assert.True(t, uvfs.SameFile(info, await(tk, uvfs.Stat(l, "hard"))))
		assert.False(t, uvfs.SameFile(info, link))

		assertPathError(t, failure(tk, uvfs.Stat(l, "old")), "stat", "old", libuv.ENOENT)
		assertPathError(t, failure(tk, uvfs.Stat(l, "a\x00")), "stat", "a\x00", libuv.EINVAL)
		assertPathError(t, failure(tk, uvfs.Chmod(l, "a\x00", 0)), "chmod", "a\x00", libuv.EINVAL)
		assertPathError(t, failure(tk, uvfs.Access(l, "a", reqs.CanExecute)), "access", "a", libuv.EACCES)
		assert.Equal(t, &os.LinkError{Op: "rename", Old: "old", New: "b", Err: libuv.ENOENT}, failure(tk, uvfs.Rename(l, "old", "b")))
	})
}

func TestReadDirAgreesWithOS(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		assert.Empty(t, await(tk, uvfs.ReadDir(l, ".")))
		for _, name := range []string{"b", "B", ".hidden", "é", "\xff", "a b"} {
			put(name, name)
		}
		mkfifo("fifo")
		check(os.Mkdir("dir", 0o700))
		check(os.Symlink("dir", "link"))
		want, got := testkit.Must(os.ReadDir(".")), await(tk, uvfs.ReadDir(l, "."))
		require.Equal(t, fmt.Sprint(want), fmt.Sprint(got))
		for i, entry := range got {
			assert.Equal(t, fs.FormatFileInfo(testkit.Must(want[i].Info())), fs.FormatFileInfo(testkit.Must(entry.Info())))
		}
		check(os.Remove(".hidden"))
		testkit.Elsewhere(func() { assertPathError(t, testkit.ErrorOf(got[0].Info()), "lstat", "./.hidden", libuv.ENOENT) })
		assertPathError(t, failure(tk, uvfs.ReadDir(l, "fifo")), "readdir", "fifo", libuv.ENOTDIR)
	})
}

func TestMakingAndRemovingFolders(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		var racing []*uv.Promise[struct{}]
		for i := range 100 {
			racing = append(racing, uvfs.MkdirAll(l, fmt.Sprint(i/10, "/b//c/../d/./", i%2, "/"), 0o700))
		}
		await(tk, uv.All(l, racing...))
		assert.DirExists(t, "9/b/d/1")
		await(tk, uvfs.MkdirAll(l, "/", 0))
		put("file", "")
		check(os.Symlink("nowhere", "dangling"))
		assertPathError(t, failure(tk, uvfs.MkdirAll(l, "file", 0o700)), "mkdir", "file", libuv.EEXIST)
		assertPathError(t, failure(tk, uvfs.MkdirAll(l, "file/a", 0o700)), "mkdir", "file/a", libuv.ENOTDIR)
		assertPathError(t, failure(tk, uvfs.MkdirAll(l, "dangling/a", 0o700)), "mkdir", "dangling/", libuv.EEXIST)
		assertPathError(t, failure(tk, uvfs.MkdirAll(l, "", 0o700)), "mkdir", "", libuv.ENOENT)
		assertPathError(t, failure(tk, uvfs.Mkdir(l, "0", 0o700)), "mkdir", "0", libuv.EEXIST)
		assertPathError(t, failure(tk, uvfs.Remove(l, "0")), "remove", "0", libuv.ENOTEMPTY)
		for _, name := range []string{"file", "dangling", "0/b/c"} {
			await(tk, uvfs.Remove(l, name))
			assertPathError(t, failure(tk, uvfs.Remove(l, name)), "remove", name, libuv.ENOENT)
		}
	})
}

func TestTemporaryNames(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	run(t, func(l *uv.Loop, tk *uv.Task) {
		dir := await(tk, uvfs.MkdirTemp(l, "", "job-"))
		f, other := await(tk, uvfs.CreateTemp(l, dir, "a*-*.txt")), await(tk, uvfs.CreateTemp(l, dir, "a*-*.txt"))
		assert.Equal(t, os.Getenv("TMPDIR"), filepath.Dir(dir))
		assert.Regexp(t, `/job-\w+/a\*-\w+\.txt$`, f.Name())
		assert.NotEqual(t, f.Name(), other.Name())
		assert.Equal(t, fs.ModeDir|0o700, await(tk, uvfs.Stat(l, dir)).Mode())
		assert.Equal(t, fs.FileMode(0o600), await(tk, f.Stat()).Mode())
		assertPathError(t, failure(tk, uvfs.CreateTemp(l, dir, "../*")), "createtemp", "../*", libuv.EINVAL)
		assertPathError(t, failure(tk, uvfs.MkdirTemp(l, dir, "../*")), "mkdirtemp", "../*", libuv.EINVAL)
		assert.ErrorIs(t, failure(tk, uvfs.MkdirTemp(l, "missing", "")), fs.ErrNotExist)
	})
}

func TestCopyFile(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		put("a", "new")
		put("b", "older and longer")
		mkfifo("fifo")
		check(os.Chmod("a", 0o777))
		check(os.Symlink("a", "link"))
		await(tk, uvfs.CopyFile(l, "a", "b"))
		assert.Equal(t, fs.FileMode(0o777), testkit.Must(os.Stat("b")).Mode())
		for names, code := range map[[2]string]libuv.Errno{
			{"missing", "b"}: libuv.ENOENT, {".", "b"}: libuv.EISDIR, {"a", "."}: libuv.EISDIR,
			{"fifo", "b"}: libuv.EINVAL, {"a", "fifo"}: libuv.ENXIO, {"a", "link"}: libuv.EINVAL,
		} {
			err := failure(tk, uvfs.CopyFile(l, names[0], names[1]))
			assert.ErrorIs(t, err, code, names)
			assert.ErrorAs(t, err, new(*os.LinkError))
		}
		assert.Equal(t, "new new", get("a")+" "+get("b"))
	})
}

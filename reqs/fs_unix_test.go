//go:build unix

package reqs_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
)

func TestStatAgreesWithOS(t *testing.T) {
	bothWays(t, func(r runner) {
		r.do(reqs.Chmod("file", 0o750|fs.ModeSetuid))
		r.do(reqs.Mkdir("naïve dir", 0o700|fs.ModeSticky))
		r.do(reqs.Symlink("file", "link", 0))
		require.NoError(r, syscall.Mkfifo("fifo", 0o600))
		assert.Equal(r, 0o750|fs.ModeSetuid, get(r, reqs.Stat("link")).Mode())
		for _, path := range []string{"file", "fifo", "naïve dir", "link", os.DevNull} {
			want, got := testkit.Must(os.Lstat(path)), get(r, reqs.Lstat(path))
			assert.Equal(r, fs.FormatFileInfo(want), fs.FormatFileInfo(got))
			assert.Equal(r, want.ModTime(), got.ModTime())
			assert.Equal(r, want.Sys().(*syscall.Stat_t).Ino, got.Sys().(*reqs.FileStat).Ino)
		}
		var want syscall.Statfs_t
		require.NoError(r, syscall.Statfs(".", &want))
		assert.Equal(r, want.Blocks, get(r, reqs.Statfs(".")).Blocks)
	})
}

func TestTimesAndOwners(t *testing.T) {
	bothWays(t, func(r runner) {
		r.do(reqs.Symlink("file", "link", 0))
		file := r.open("file", os.O_RDWR)
		at := func(year int) time.Time { return time.Date(year, 1, 2, 3, 4, 5, 123456789, time.Local) }
		statOf := func(path string) *reqs.FileStat { return get(r, reqs.Lstat(path)).Sys().(*reqs.FileStat) }
		r.do(reqs.Utime("link", at(2001), at(2002)))
		r.do(reqs.Lutime("link", at(2003), at(2004)))
		assert.Equal(r, at(2001), statOf("file").Accessed)
		assert.Equal(r, at(2004), statOf("link").Modified)
		r.do(file.Utime(at(2005), at(2006)))
		r.do(file.Utime(at(2007), time.Time{}))
		assert.Equal(r, at(2007), statOf("file").Accessed)
		assert.ErrorIs(r, r.try(reqs.Utime("missing", at(2001), at(2002))), libuv.ENOENT)
		assert.Equal(r, at(2006), statOf("file").Modified)

		uid, gid := os.Geteuid(), os.Getegid()
		if uid == 0 {
			uid, gid = 12, 34
		}
		r.do(reqs.Chown("link", uid, -1))
		r.do(file.Chown(-1, gid))
		r.do(reqs.Lchown("link", uid, gid))
		for _, wrapsToRoot := range []reqs.Action{reqs.Chown("file", 1<<32, -1), reqs.Lchown("link", -1, -1<<32), file.Chown(-1, 1<<32)} {
			assert.ErrorIs(r, r.try(wrapsToRoot), libuv.EINVAL)
		}
		for _, path := range []string{"file", "link"} {
			assert.Equal(r, [2]uint64{uint64(uid), uint64(gid)}, [2]uint64{statOf(path).UID, statOf(path).GID})
		}
	})
}

func TestABufferAbove4GiBIsWrittenWhole(t *testing.T) {
	const size = 4<<30 + 5
	untouched := testkit.Must(syscall.Mmap(-1, 0, size, syscall.PROT_READ, syscall.MAP_ANON|syscall.MAP_PRIVATE))
	defer func() { assert.NoError(t, syscall.Munmap(untouched)) }()
	bothWays(t, func(r runner) {
		assert.Equal(r, size, get(r, r.open(os.DevNull, os.O_WRONLY).Write(reqs.CurrentOffset, untouched)))
	})
}

func TestSignalsFromAWriteAreErrors(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 30, Max: limit.Max}))
	bothWays(t, func(r runner) {
		assert.ErrorIs(r, testkit.ErrorOf(try(r, r.open("file", os.O_WRONLY).Write(1<<30, []byte("x")))), libuv.EFBIG)

		require.NoError(r, syscall.Mkfifo("fifo", 0o600))
		reader := get(r, reqs.Open("fifo", os.O_RDONLY|syscall.O_NONBLOCK, 0))
		writer := r.open("fifo", os.O_WRONLY)
		r.do(reader.Close())
		assert.ErrorIs(r, testkit.ErrorOf(try(r, writer.Write(reqs.CurrentOffset, []byte("x")))), libuv.EPIPE)
	})
}

func TestNamesAndLinks(t *testing.T) {
	bothWays(t, func(r runner) {
		r.do(reqs.CopyFile("file", "copy", reqs.CopyClone))
		assert.ErrorIs(r, r.try(reqs.CopyFile("file", "copy", reqs.CopyExclusive)), fs.ErrExist)
		r.do(reqs.Rename("copy", "moved"))
		r.do(reqs.Link("moved", "hard"))
		r.do(reqs.Symlink("hard", "soft", 0))
		r.do(reqs.Unlink("moved"))
		assert.Equal(r, "hello", content("soft"))
		assert.Equal(r, "hard", get(r, reqs.Readlink("soft")))
		assert.Equal(r, testkit.Must(filepath.EvalSymlinks(testkit.Must(filepath.Abs("hard")))), get(r, reqs.Realpath("soft")))
		r.do(reqs.Access("hard", reqs.CanRead|reqs.CanWrite))
		assert.ErrorIs(r, r.try(reqs.Access("hard", reqs.CanExecute)), fs.ErrPermission)
		assert.ErrorIs(r, r.try(reqs.Access("moved", 0)), fs.ErrNotExist)
	})
}

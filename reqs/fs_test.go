package reqs_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
)

func stat(t *testing.T, loop *libuv.Loop, path string) (info fs.FileInfo, err error) {
	testkit.Must(reqs.Stat(loop, path, func(i fs.FileInfo, e error) { info, err = i, e }))
	testkit.Run(t, loop)
	return info, err
}

func TestStatAgreesWithOS(t *testing.T) {
	loop, dir := testkit.NewLoop(t), t.TempDir()
	file, fifo := filepath.Join(dir, "naïve file"), filepath.Join(dir, "fifo")
	require.NoError(t, os.WriteFile(file, []byte("hello"), 0o600))
	require.NoError(t, os.Chmod(file, 0o750|fs.ModeSetuid))
	require.NoError(t, os.Chmod(dir, 0o700|fs.ModeSticky))
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	for _, path := range []string{file, fifo, dir, os.DevNull} {
		want, got := testkit.Must(os.Stat(path)), testkit.Must(stat(t, loop, path))
		assert.Equal(t, fs.FormatFileInfo(want), fs.FormatFileInfo(got))
		assert.Equal(t, want.ModTime(), got.ModTime())
		assert.Equal(t, want.Sys().(*syscall.Stat_t).Ino, got.Sys().(*reqs.FileStat).Ino)
	}
}

func TestStatErrors(t *testing.T) {
	loop := testkit.NewLoop(t)
	for _, path := range []string{"missing", ""} {
		info, err := stat(t, loop, path)
		assert.Nil(t, info)
		assert.Equal(t, &libuv.Error{Op: "uv_fs_stat", Path: path, Code: libuv.ENOENT}, err)
	}
	_, err := reqs.Stat(loop, ".\x00/missing", func(fs.FileInfo, error) { t.Error("called") })
	assert.ErrorIs(t, err, libuv.EINVAL)
}

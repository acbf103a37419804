package libuv_test

import (
	"io"
	"io/fs"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
)

func TestErrorMatchesEveryFormOfItsCode(t *testing.T) {
	err := &libuv.Error{Op: "uv_fs_stat", Path: "/missing", Code: libuv.ENOENT}
	for _, target := range []error{libuv.ENOENT, syscall.ENOENT, fs.ErrNotExist} {
		assert.ErrorIs(t, err, target)
	}
	for _, target := range []error{libuv.EBUSY, syscall.EBUSY, fs.ErrExist, io.EOF, libuv.ErrClosed} {
		assert.NotErrorIs(t, err, target)
	}
	assert.EqualError(t, err, "uv_fs_stat /missing: no such file or directory (ENOENT)")
	assert.ErrorIs(t, libuv.EOF, io.EOF)
	assert.Equal(t, libuv.EPIPE, libuv.ErrnoOf(syscall.EPIPE))
	assert.Equal(t, "Unknown system error -9999", libuv.Errno(-9999).Name())
}

func TestVersion(t *testing.T) {
	release := libuv.Release(0x012c02)
	assert.Equal(t, "1.44.2", release.String())
	assert.True(t, release.AtLeast(1, 44))
	assert.False(t, release.AtLeast(1, 45))
	assert.GreaterOrEqual(t, libuv.Version(), release)
	assert.Contains(t, libuv.VersionString(), libuv.Version().String())

	// Go's build cache can silently keep the previous libuv, so CI names the one it means.
	if want := os.Getenv("EXPECT_LIBUV"); want != "" {
		assert.Equal(t, want, libuv.HeaderVersion.String())
		assert.Equal(t, want, libuv.Version().String())
	}
}

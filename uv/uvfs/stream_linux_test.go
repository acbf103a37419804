package uvfs_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvio"
)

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

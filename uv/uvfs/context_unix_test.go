//go:build unix

package uvfs_test

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

func TestAContextEndsEveryLongWait(t *testing.T) {
	cause, data := errors.New("no longer wanted"), make([]byte, 1<<20)
	for _, when := range []string{"before the call", "in the pool's queue", "while it waits"} {
		t.Run(when, func(t *testing.T) {
			run(t, func(l *uv.Loop, tk *uv.Task) {
				for _, name := range []string{"no-reader", "no-writer", "unread", "silent"} {
					mkfifo(name)
				}
				put("file", "content")
				unread, silent := await(tk, uvfs.OpenFile(l, "unread", os.O_RDWR, 0)), await(tk, uvfs.OpenFile(l, "silent", os.O_RDWR, 0))
				ctx, cancel := context.WithCancelCause(t.Context())
				switch when {
				case "before the call":
					cancel(cause)
				case "in the pool's queue":
					defer testkit.BlockPool(t, l.Raw())()
				}
				calls := []*uv.Promise[error]{
					errorOf(uvfs.ReadFileContext(ctx, l, "no-writer")),
					errorOf(uvfs.WriteFileContext(ctx, l, "no-reader", data, 0)),
					errorOf(uvfs.AppendFileContext(ctx, l, "unread", data, 0)),
					errorOf(uvfs.OpenFileContext(ctx, l, "no-reader", os.O_WRONLY, 0)),
					errorOf(unread.WriteContext(ctx, data)),
					errorOf(unread.WriteContext(ctx, data)),
					errorOf(silent.ReadContext(ctx, data)),
				}
				if when == "while it waits" {
					await(tk, l.Sleep(15*time.Millisecond))
				} else {
					calls = append(calls, errorOf(uvfs.CopyFileContext(ctx, l, "file", "copy")), errorOf(uvfs.RemoveAllContext(ctx, l, "file")))
				}
				cancel(cause)
				for i, call := range calls {
					assert.ErrorIs(t, await(tk, call), cause, i)
				}
				assert.Equal(t, "content", get("file"))
				assert.NoFileExists(t, "copy")
			})
		})
	}
}

func errorOf[T any](p *uv.Promise[T]) *uv.Promise[error] {
	return uv.Handle(p, func(_ T, err error, r uv.Resolver[error]) { r.Resolve(err) })
}

func TestACancelledOperationLeavesItsFileUsable(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		mkfifo("fifo")
		f, p := await(tk, uvfs.OpenFile(l, "fifo", os.O_RDWR, 0)), make([]byte, 8)
		ctx, cancel := context.WithCancel(t.Context())
		first, queued := f.Read(p), f.ReadContext(ctx, make([]byte, 8))
		cancel()
		assert.ErrorIs(t, failure(tk, queued), context.Canceled)
		await(tk, f.WriteContext(t.Context(), []byte("ping")))
		assert.Equal(t, "ping", string(p[:await(tk, first)]))
		await(tk, uvfs.WriteFileContext(t.Context(), l, "a", p[:4], 0o600))
		assert.Equal(t, "ping", string(await(tk, uvfs.ReadFileContext(t.Context(), l, "a"))))
		var none context.Context
		assert.ErrorContains(t, testkit.PanicOf(func() { uvfs.ReadFileContext(none, l, "a") }), "nil context")
	})
}

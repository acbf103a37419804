//go:build unix

package uvfs_test

import (
	"bytes"
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvio"
)

func TestAShortWriteIsFollowedUp(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	run(t, func(l *uv.Loop, tk *uv.Task) {
		put("large", string(testkit.Noise(2<<20)))
		check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: 1 << 20}))
		assertPathError(t, failure(tk, uvfs.WriteFile(l, "a", testkit.Noise(2<<20), 0o600)), "write", "a", libuv.EFBIG)
		assert.ErrorIs(t, failure(tk, uvfs.CopyFile(l, "large", "copy")), libuv.EFBIG)
		assert.NoFileExists(t, "copy")
		n, err := await(tk, uvfs.Create(l, "a")).Blocking().Write(testkit.Noise(2 << 20))
		assert.Equal(t, 1<<20, n)
		assertPathError(t, err, "write", "a", libuv.EFBIG)
	})
}

func TestFIFOsHoldNoThread(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		data := testkit.Noise(300 << 10)
		var reads []*uv.Promise[[]byte]
		var writes []*uv.Promise[struct{}]
		pairs := 2 * uv.PoolSize()
		for i := range pairs {
			mkfifo(fmt.Sprint("read", i))
			mkfifo(fmt.Sprint("write", i))
			reads = append(reads, uvfs.ReadFile(l, fmt.Sprint("read", i)))
			writes = append(writes, uvfs.WriteFile(l, fmt.Sprint("write", i), data, 0))
		}
		await(tk, l.Sleep(15*time.Millisecond))
		for i := range pairs {
			writes = append(writes, uvfs.WriteFile(l, fmt.Sprint("read", i), data, 0))
			reads = append(reads, uvfs.ReadFile(l, fmt.Sprint("write", i)))
		}
		await(tk, uv.All(l, writes...))
		for _, read := range reads {
			assert.True(t, bytes.Equal(data, await(tk, read)))
		}
		empty := uvfs.ReadFile(l, "read0")
		await(tk, uvfs.WriteFile(l, "read0", nil, 0))
		assert.Empty(t, await(tk, empty))
	})
}

func TestAReaderThatLeavesAFIFO(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		mkfifo("fifo")
		reader := await(tk, uvfs.Open(l, "fifo"))
		written := uv.AllSettled(l, uvfs.WriteFile(l, "fifo", testkit.Noise(1<<20), 0))
		await(tk, reader.Read(make([]byte, 1)))
		await(tk, reader.Close())
		assertPathError(t, await(tk, written)[0].Err, "write", "fifo", libuv.EPIPE)
	})
}

func TestWhatCannotFitInMemoryIsRefused(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		err := failure(tk, uvfs.ReadFile(l, "/dev/zero"))
		assertPathError(t, err, "read", "/dev/zero", libuv.EFBIG)
		assert.ErrorContains(t, err, "more than 67108864 bytes is too much to read at once; use ReadStream")

		uvfs.LimitUnstated(t, 1<<20)
		mkfifo("endless")
		uv.AllSettled(l, uvio.Pipe(uvfs.WriteStream(l, "endless", 0), uvfs.ReadStream(l, "/dev/zero")))
		assertPathError(t, failure(tk, uvfs.ReadFile(l, "endless")), "read", "endless", libuv.EFBIG)

		put("sparse", "")
		check(os.Truncate("sparse", 8<<40))
		assertPathError(t, failure(tk, uvfs.ReadFile(l, "sparse")), "read", "sparse", libuv.EFBIG)
	})
}

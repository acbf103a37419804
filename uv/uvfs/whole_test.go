package uvfs_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvio"
)

var sizes = []int{0, 1, 2 << 10, 2<<10 + 1, 16 << 10, 64 << 10, 256<<10 - 1, 256 << 10, 256<<10 + 1, uvfs.MaxCopied + 1, 3 << 20}

func TestWholeFilesOfEverySize(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		for _, size := range sizes {
			data := noise(size)
			put("a", "older and longer than some")
			await(tk, uvfs.WriteFile(l, "a", data, 0o600))
			assert.True(t, string(data) == get("a"), size)
			read := await(tk, uvfs.ReadFile(l, "a"))
			assert.True(t, read != nil && bytes.Equal(data, read), size)
			await(tk, uvfs.CopyFile(l, "a", "b"))
			await(tk, uvfs.AppendFile(l, "b", data, 0o600))
			assert.True(t, string(data)+string(data) == get("b"), size)
		}
	})
}

func TestDataMayBeReusedAtOnce(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		for _, size := range []int{1, 4 << 10, uvfs.MaxCopied} {
			f, data := await(tk, uvfs.Create(l, "c")), noise(size)
			release := testkit.BlockPool(t, l.Raw())
			whole, part := uvfs.WriteFile(l, "a", data, 0o600), f.Write(data)
			clear(data)
			release()
			await(tk, whole)
			await(tk, part)
			assert.True(t, get("a") == string(noise(size)) && get("c") == get("a"), size)
		}
	})
}

func TestWholeFileErrors(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		err := failure(tk, uvfs.ReadFile(l, "missing"))
		assertPathError(t, err, "open", "missing", libuv.ENOENT)
		assert.ErrorIs(t, err, fs.ErrNotExist)
		assert.EqualError(t, err, testkit.ErrorOf(os.ReadFile("missing")).Error())
		assertPathError(t, failure(tk, uvfs.ReadFile(l, "")), "open", "", libuv.ENOENT)
		assertPathError(t, failure(tk, uvfs.ReadFile(l, ".")), "read", ".", libuv.EISDIR)
		assertPathError(t, failure(tk, uvfs.ReadFile(l, "/proc/self/mem")), "read", "/proc/self/mem", libuv.EIO)
		assertPathError(t, failure(tk, uvfs.WriteFile(l, "a\x00b", nil, 0o600)), "open", "a\x00b", libuv.EINVAL)
		assertPathError(t, failure(tk, uvfs.WriteFile(l, "/dev/full", []byte("x"), 0o600)), "write", "/dev/full", libuv.ENOSPC)
		check(syscall.Mknod("socket", syscall.S_IFSOCK|0o600, 0))
		assertPathError(t, failure(tk, uvfs.WriteFile(l, "socket", nil, 0o600)), "open", "socket", libuv.ENXIO)
	})
}

func TestAShortWriteIsFollowedUp(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	run(t, func(l *uv.Loop, tk *uv.Task) {
		check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: 1 << 20}))
		assertPathError(t, failure(tk, uvfs.WriteFile(l, "a", noise(2<<20), 0o600)), "write", "a", libuv.EFBIG)
		n, err := await(tk, uvfs.Create(l, "a")).Blocking().Write(noise(2 << 20))
		assert.Equal(t, 1<<20, n)
		assertPathError(t, err, "write", "a", libuv.EFBIG)
	})
}

func TestFilesThatMisstateTheirSize(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		for _, name := range []string{"/proc/self/cmdline", "/proc/crypto", "/sys/devices/system/cpu/possible"} {
			want, err := os.ReadFile(name)
			if err != nil {
				t.Log(err)
				continue
			}
			assert.Equal(t, want, await(tk, uvfs.ReadFile(l, name)), name)
			await(tk, uvfs.CopyFile(l, name, "copy"))
			assert.Equal(t, string(want), get("copy"), name)
			check(os.Remove("copy"))
		}
	})
}

func TestAFileThatChangesSizeWhileItIsRead(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		for _, size := range []int{10, 3 << 20} {
			data := append(noise(1<<20), make([]byte, 2<<20)...)
			put("a", string(data[:1<<20]))
			read := uvfs.ReadFile(l, "a")
			for isOpen := false; !isOpen; runtime.Gosched() { // the loop has yet to ask for the content
				for _, fd := range testkit.Must(os.ReadDir("/proc/self/fd")) {
					info, err := os.Stat("/proc/self/fd/" + fd.Name())
					isOpen = isOpen || err == nil && info.Size() == 1<<20
				}
			}
			time.Sleep(5 * time.Millisecond) // to be measured first, though either order must work
			check(os.Truncate("a", int64(size)))
			assert.True(t, bytes.Equal(data[:size], await(tk, read)), size)
		}
	})
}

func TestFIFOsHoldNoThread(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		data := noise(300 << 10)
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
		written := uv.AllSettled(l, uvfs.WriteFile(l, "fifo", noise(1<<20), 0))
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

func TestAFileAbove2GiBIsHeldOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("needs 2 GiB of memory, and far more under a checker")
	}
	if !testkit.Isolated(t) {
		return
	}
	run(t, func(l *uv.Loop, tk *uv.Task) {
		const offset = 2<<30 + 5
		f := await(tk, uvfs.Create(l, "large"))
		await(tk, f.WriteAt([]byte("end"), offset))
		data := await(tk, uvfs.ReadFile(l, "large"))
		require.Equal(t, offset+3, len(data))
		assert.Equal(t, "\x00end", string(data[offset-1:]))
		assert.Equal(t, len(data), await(tk, await(tk, uvfs.Create(l, os.DevNull)).Write(data)))
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		assert.Less(t, memory.TotalAlloc, uint64(offset+64<<20))
	})
}

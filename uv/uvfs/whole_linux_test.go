package uvfs_test

import (
	"bytes"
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
)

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
			data := append(testkit.Noise(1<<20), make([]byte, 2<<20)...)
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
		assert.Equal(t, len(data), await(tk, await(tk, uvfs.Create(l, os.DevNull)).WriteBorrowed(data)))
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		assert.Less(t, memory.TotalAlloc, uint64(offset+64<<20))
	})
}
